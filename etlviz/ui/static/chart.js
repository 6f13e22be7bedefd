// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{a as y,b as z,c as v,d as f}from"./chunk-EFMDFVQM.js";var l=y(z(),1);var w=`.chart { position: relative; overflow: hidden; }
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
`;var d=new Promise((o,n)=>{let r=document.createElement("script");r.src=new URL("plotly.min.js",import.meta.url).href,r.onload=()=>o(window.Plotly),r.onerror=n,document.head.append(r)});function x(o,n){let{color:r,fontFamily:i}=getComputedStyle(o),c=n?"rgba(255,255,255,0.09)":"rgba(20,30,50,0.08)",e=n?"rgba(255,255,255,0.3)":"rgba(20,30,50,0.3)",s={gridcolor:c,linecolor:e,zerolinecolor:e,automargin:!0},t="rgba(0,0,0,0)";return{layout:{font:{color:r,family:i,size:13},paper_bgcolor:t,plot_bgcolor:t,xaxis:{...s,showline:!0},yaxis:s,hoverlabel:{bgcolor:n?"#232B38":"#FFFFFF",bordercolor:e,font:{color:r}},modebar:{bgcolor:t,color:e,activecolor:r}}}}var u=y(v(),1),E={displaylogo:!1,showTips:!1,modeBarButtons:[["zoom2d","pan2d","autoScale2d","toImage"]]};function C({data:o,send:n,dark:r}){let i=(0,l.useRef)(null),c=(0,l.useRef)(null);return c.current=o.clickable?n:null,(0,l.useEffect)(()=>{let e=i.current;d.then(async s=>{let t=!e.on,{data:m,layout:a}=JSON.parse(o.figure),h=`${o.chain} ${a.xaxis?.title?.text} ${a.yaxis?.title?.text} ${a.uirevision}`,b={width:e.clientWidth,height:o.height};await s.react(e,m,{...a,...b,uirevision:h,template:x(e,r)},E),t&&e.on("plotly_click",({points:[{x:p,y:g,curveNumber:P}]})=>c.current?.({x:p,y:g,curve:P})),e.dispatchEvent(new Event("etlviz:drawn",{bubbles:!0,composed:!0}))})},[o.figure,o.height,o.chain,r]),(0,l.useEffect)(()=>{let e=i.current,s=new ResizeObserver(async()=>{let t=e.clientWidth;t&&e.layout&&t!==e.layout.width&&(await d).relayout(e,{width:t})});return s.observe(e),()=>{s.disconnect(),d.then(t=>t.purge(e))}},[]),(0,u.jsxs)("div",{className:"chart",style:{height:o.height},children:[(0,u.jsx)("div",{ref:i}),(0,u.jsx)(F,{plot:i})]})}function F({plot:o}){let[n,r]=(0,l.useState)(null);(0,l.useEffect)(()=>{let p=g=>r(g.detail);return window.addEventListener("etlviz:time",p),()=>window.removeEventListener("etlviz:time",p)},[]);let i=o.current?.layout,c=o.current?.querySelector(".nsewdrag");if(n===null||!i?.meta?.seconds||!c)return null;let[e,s]=i.xaxis.range,t=(n/i.meta.seconds-e)/(s-e);if(t<0||t>1)return null;let{x:m,y:a,width:h,height:b}=c.getBBox();return(0,u.jsx)("div",{className:"cursor",style:{left:m+t*h,top:a,height:b}})}var R=f(C,w);export{R as default};
