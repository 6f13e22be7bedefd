// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{b as g,c as C,d as f,f as v}from"./chunk-PMARUQDX.js";var r=g(C(),1);var w=`.chart { position: relative; overflow: hidden; }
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
`;var y=new Promise((t,n)=>{let o=document.createElement("script");o.src=new URL("plotly.min.js",import.meta.url).href,o.onload=()=>t(window.Plotly),o.onerror=n,document.head.append(o)});function x(t,n){let{color:o,fontFamily:s}=getComputedStyle(t),c=n?"rgba(255,255,255,0.09)":"rgba(20,30,50,0.08)",i=n?"rgba(255,255,255,0.3)":"rgba(20,30,50,0.3)",l={gridcolor:c,linecolor:i,zerolinecolor:i,automargin:!0},e="rgba(0,0,0,0)";return{layout:{font:{color:o,family:s,size:13},paper_bgcolor:e,plot_bgcolor:e,xaxis:{...l,showline:!0},yaxis:l,hoverlabel:{bgcolor:n?"#232B38":"#FFFFFF",bordercolor:i,font:{color:o}},modebar:{bgcolor:e,color:"#7B8794",activecolor:o}}}}var m=g(f(),1),F={displaylogo:!1,showTips:!1,modeBarButtons:[["zoom2d","pan2d","autoScale2d","toImage"]]};function N({data:t,send:n,dark:o}){let s=(0,r.useRef)(null),c=(0,r.useRef)(null);c.current=t.clickable?n:null;let i=(0,r.useRef)(y),l=e=>{i.current=Promise.allSettled([i.current]).then(()=>y).then(e)};return(0,r.useLayoutEffect)(()=>{let e=s.current,{host:a}=e.getRootNode();a.setAttribute("data-drawn","false"),l(async u=>{let d=!e.on,{data:h,layout:p}=JSON.parse(t.figure),b=`${t.chain} ${p.xaxis?.title?.text} ${p.yaxis?.title?.text} ${p.uirevision}`,P={width:e.clientWidth,height:t.height};await u.react(e,h,{...p,...P,uirevision:b,template:x(e,o)},F),d&&e.on("plotly_click",({points:[{x:k,y:z,curveNumber:E}]})=>c.current?.({x:k,y:z,curve:E})),a.setAttribute("data-drawn","true")})},[t.figure,t.height,t.chain,o]),(0,r.useEffect)(()=>{let e=s.current,a=new ResizeObserver(()=>l(u=>{let d=e.clientWidth;return d&&e.layout&&d!==e.layout.width&&u.relayout(e,{width:d})}));return a.observe(e),()=>{a.disconnect(),l(u=>u.purge(e))}},[]),(0,m.jsxs)("div",{className:"chart",style:{height:t.height},children:[(0,m.jsx)("div",{ref:s}),(0,m.jsx)(B,{plot:s})]})}function B({plot:t}){let[n,o]=(0,r.useState)(null);(0,r.useEffect)(()=>{let p=b=>o(b.detail);return window.addEventListener("etlviz:time",p),()=>window.removeEventListener("etlviz:time",p)},[]);let s=t.current?.layout,c=t.current?.querySelector(".nsewdrag");if(n===null||!s?.meta?.seconds||!c)return null;let[i,l]=s.xaxis.range,e=(n/s.meta.seconds-i)/(l-i);if(e<0||e>1)return null;let{x:a,y:u,width:d,height:h}=c.getBBox();return(0,m.jsx)("div",{className:"cursor",style:{left:a+e*d,top:u,height:h}})}var $=v(N,w);export{$ as default};
