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
`;var d=new Promise((o,n)=>{let r=document.createElement("script");r.src=new URL("plotly.min.js",import.meta.url).href,r.onload=()=>o(window.Plotly),r.onerror=n,document.head.append(r)});function x(o,n){let{color:r,fontFamily:s}=getComputedStyle(o),c=n?"rgba(255,255,255,0.09)":"rgba(20,30,50,0.08)",e=n?"rgba(255,255,255,0.3)":"rgba(20,30,50,0.3)",i={gridcolor:c,linecolor:e,zerolinecolor:e,automargin:!0},t="rgba(0,0,0,0)";return{layout:{font:{color:r,family:s,size:13},paper_bgcolor:t,plot_bgcolor:t,xaxis:{...i,showline:!0},yaxis:i,hoverlabel:{bgcolor:n?"#232B38":"#FFFFFF",bordercolor:e,font:{color:r}},modebar:{bgcolor:t,color:"#7B8794",activecolor:r}}}}var u=y(f(),1),C={displaylogo:!1,showTips:!1,modeBarButtons:[["zoom2d","pan2d","autoScale2d","toImage"]]};function F({data:o,send:n,dark:r}){let s=(0,l.useRef)(null),c=(0,l.useRef)(null);return c.current=o.clickable?n:null,(0,l.useLayoutEffect)(()=>{let e=s.current,{host:i}=e.getRootNode();i.setAttribute("data-drawn","false"),d.then(async t=>{let m=!e.on,{data:h,layout:a}=JSON.parse(o.figure),b=`${o.chain} ${a.xaxis?.title?.text} ${a.yaxis?.title?.text} ${a.uirevision}`,p={width:e.clientWidth,height:o.height};await t.react(e,h,{...a,...p,uirevision:b,template:x(e,r)},C),m&&e.on("plotly_click",({points:[{x:g,y:P,curveNumber:z}]})=>c.current?.({x:g,y:P,curve:z})),i.setAttribute("data-drawn","true")})},[o.figure,o.height,o.chain,r]),(0,l.useEffect)(()=>{let e=s.current,i=new ResizeObserver(async()=>{let t=e.clientWidth;t&&e.layout&&t!==e.layout.width&&(await d).relayout(e,{width:t})});return i.observe(e),()=>{i.disconnect(),d.then(t=>t.purge(e))}},[]),(0,u.jsxs)("div",{className:"chart",style:{height:o.height},children:[(0,u.jsx)("div",{ref:s}),(0,u.jsx)(S,{plot:s})]})}function S({plot:o}){let[n,r]=(0,l.useState)(null);(0,l.useEffect)(()=>{let p=g=>r(g.detail);return window.addEventListener("etlviz:time",p),()=>window.removeEventListener("etlviz:time",p)},[]);let s=o.current?.layout,c=o.current?.querySelector(".nsewdrag");if(n===null||!s?.meta?.seconds||!c)return null;let[e,i]=s.xaxis.range,t=(n/s.meta.seconds-e)/(i-e);if(t<0||t>1)return null;let{x:m,y:h,width:a,height:b}=c.getBBox();return(0,u.jsx)("div",{className:"cursor",style:{left:m+t*a,top:h,height:b}})}var T=v(F,w);export{T as default};
