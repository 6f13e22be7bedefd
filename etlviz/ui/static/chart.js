// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{b as y,c as k,d as f,f as v}from"./chunk-PMARUQDX.js";var l=y(k(),1);var w=`.chart { position: relative; overflow: hidden; }
.cursor { position: absolute; width: 2px; margin-left: -1px; background: currentColor; opacity: 0.6; pointer-events: none; }

/* plotly.js puts its rules in the document, where they do not reach a shadow root. These are the ones it needs. */
.main-svg { position: absolute; top: 0; left: 0; pointer-events: none; }
.main-svg .draglayer { pointer-events: all; }
.crisp { shape-rendering: crispEdges; }
.user-select-none { user-select: none; }
.cursor-crosshair { cursor: crosshair; }
.cursor-pointer { cursor: pointer; }
.cursor-move { cursor: move; }
.cursor-ew-resize { cursor: ew-resize; }
.cursor-ns-resize { cursor: ns-resize; }
.modebar { position: absolute; top: 0; right: 0; z-index: 1; opacity: 0; transition: opacity 0.2s; }
.chart:hover .modebar, .modebar:focus-within { opacity: 1; }
.modebar-group { display: flex; border-radius: 6px; background: var(--card) !important; }
.modebar-btn { padding: 4px; border: 0; background: none; color: inherit; font-size: 16px; line-height: 0; cursor: pointer; }
.modebar-btn path { fill: currentColor; opacity: 0.55; }
.modebar-btn:hover path, .modebar-btn.active path { opacity: 1; }
`;var d=new Promise((t,n)=>{let r=document.createElement("script");r.src=new URL("plotly.min.js",import.meta.url).href,r.onload=()=>t(window.Plotly),r.onerror=n,document.head.append(r)});function x(t,n){let{color:r,fontFamily:i}=getComputedStyle(t),c=n?"rgba(255,255,255,0.09)":"rgba(20,30,50,0.08)",e=n?"rgba(255,255,255,0.3)":"rgba(20,30,50,0.3)",s={gridcolor:c,linecolor:e,zerolinecolor:e,automargin:!0},o="rgba(0,0,0,0)";return{layout:{font:{color:r,family:i,size:13},paper_bgcolor:o,plot_bgcolor:o,xaxis:{...s,showline:!0},yaxis:s,hoverlabel:{bgcolor:n?"#232B38":"#FFFFFF",bordercolor:e,font:{color:r}},modebar:{bgcolor:o,color:e,activecolor:r}}}}var u=y(f(),1),E={displaylogo:!1,showTips:!1,modeBarButtons:[["zoom2d","pan2d","autoScale2d","toImage"]]};function F({data:t,send:n,dark:r}){let i=(0,l.useRef)(null),c=(0,l.useRef)(null);return c.current=t.clickable?n:null,(0,l.useLayoutEffect)(()=>{let e=i.current,{host:s}=e.getRootNode();s.setAttribute("data-drawn","false"),d.then(async o=>{let m=!e.on,{data:h,layout:a}=JSON.parse(t.figure),b=`${t.chain} ${a.xaxis?.title?.text} ${a.yaxis?.title?.text} ${a.uirevision}`,p={width:e.clientWidth,height:t.height};await o.react(e,h,{...a,...p,uirevision:b,template:x(e,r)},E),m&&e.on("plotly_click",({points:[{x:g,y:P,curveNumber:z}]})=>c.current?.({x:g,y:P,curve:z})),s.setAttribute("data-drawn","true")})},[t.figure,t.height,t.chain,r]),(0,l.useEffect)(()=>{let e=i.current,s=new ResizeObserver(async()=>{let o=e.clientWidth;o&&e.layout&&o!==e.layout.width&&(await d).relayout(e,{width:o})});return s.observe(e),()=>{s.disconnect(),d.then(o=>o.purge(e))}},[]),(0,u.jsxs)("div",{className:"chart",style:{height:t.height},children:[(0,u.jsx)("div",{ref:i}),(0,u.jsx)(S,{plot:i})]})}function S({plot:t}){let[n,r]=(0,l.useState)(null);(0,l.useEffect)(()=>{let p=g=>r(g.detail);return window.addEventListener("etlviz:time",p),()=>window.removeEventListener("etlviz:time",p)},[]);let i=t.current?.layout,c=t.current?.querySelector(".nsewdrag");if(n===null||!i?.meta?.seconds||!c)return null;let[e,s]=i.xaxis.range,o=(n/i.meta.seconds-e)/(s-e);if(o<0||o>1)return null;let{x:m,y:h,width:a,height:b}=c.getBBox();return(0,u.jsx)("div",{className:"cursor",style:{left:m+o*a,top:h,height:b}})}var T=v(F,w);export{T as default};
