// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{a as k}from"./chunk-SIHZRBWS.js";import{a as U}from"./chunk-LY27VDBN.js";import{b as g,c as M,d as y,f as V}from"./chunk-PMARUQDX.js";var X=g(M(),1);var w=g(M(),1),P=(0,w.createContext)(null),m=()=>(0,w.useContext)(P);function f(e){let{handled:t}=m(),[n,a]=(0,w.useState)(null),r=n&&n.event>t?n:null;return{value:r?r.value:e,unsent:r?.event===1/0,edit:o=>a({value:o,event:1/0}),sent:(o,s)=>a({value:o,event:s}),discard:()=>a(null)}}var H=`.form { font-size: 14.5px; line-height: 1.25; }
.panel * { scroll-margin-top: 100px; } /* clear of the header */
.panel > * { padding: 8px 16px; }
.panel > section ~ *  { border-top: 1px solid var(--line); }
h2, header small { margin: 2px 0 6px; font-size: 12px; font-weight: 700; letter-spacing: 0.06em; text-transform: uppercase; color: var(--muted); }
small { color: var(--muted); }

.panel > header { position: sticky; top: 0; z-index: 1; background: var(--card); display: grid; gap: 8px; padding-top: 14px; padding-bottom: 4px; }
header label { display: flex; align-items: center; gap: 10px; min-width: 0; }
header small { margin: 0; }
header select { flex: 1; height: 34px; font-size: 16px; font-weight: 700; }
.phases { display: flex; padding: 3px; border-radius: 9px; background: var(--well); }
.phases button { flex: 1; height: 28px; padding: 0; border: 0; border-radius: 7px; background: none; font-weight: 600; white-space: nowrap; }
.phases [aria-pressed="true"] { background: var(--raised); box-shadow: 0 1px 3px rgb(0 0 0 / 0.25); }
.phases .absent { font-weight: 400; color: var(--muted); }
.phases i { font-size: 11px; font-style: normal; color: var(--bottleneck); }

summary { margin: -8px -16px; padding: 8px 16px; font-weight: 600; cursor: pointer; outline-offset: -3px !important; }
summary::marker { color: var(--muted); font-size: 11px; }
summary:hover { color: var(--accent); }
details > .fields { margin: 12px 0 6px; }

.fields { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(250px, 100%), 1fr)); gap: 5px 28px; align-items: start; }
.field { display: flex; flex-wrap: wrap; align-items: center; gap: 0 6px; min-width: 0; }
.field:has(textarea) { grid-column: 1 / -1; }
.field.stacked { flex-direction: column; flex-wrap: nowrap; align-items: stretch; gap: 4px; }
.label { display: flex; flex: 1 1 0; align-items: center; gap: 6px; min-width: 0; min-height: 26px; }
.label > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
mark { padding: 0 6px; border: 1px dashed var(--blocked); border-radius: 8px; background: none; color: inherit; font-size: 12px; font-weight: 600; cursor: help; }

input:not([type]), select, textarea { min-width: 0; height: 26px; padding: 0 7px; border: 1px solid var(--line); border-radius: 6px; background: var(--page); text-overflow: ellipsis; }
textarea { height: auto; padding: 5px 7px; resize: vertical; }
::placeholder { color: var(--muted); font-weight: 400; opacity: 1; }
.field > select { width: 172px; margin: 2px 0; }
.entry { position: relative; }
.entry input, .pair input { width: 104px; font-weight: 600; font-variant-numeric: tabular-nums; text-align: right; }
.pair input { width: 76px; }
.entry:not([data-unit=""]) input { padding-right: 22px; }
.entry::after { content: attr(data-unit); position: absolute; top: 4px; right: 7px; color: var(--muted); pointer-events: none; }

input[type="range"] {
  --end: calc(8px + var(--filled) * (100% - 16px));
  flex: 0 0 100%; height: 20px; margin: 0; border-radius: 10px; appearance: none; cursor: pointer;
  background: linear-gradient(to right, var(--accent) var(--end), var(--track) var(--end)) center / 100% 4px no-repeat;
}
input[type="range"]::-webkit-slider-thumb { width: 16px; height: 16px; border: 2px solid var(--card); border-radius: 50%; appearance: none; background: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
input[type="range"]::-moz-range-thumb { width: 12px; height: 12px; border: 2px solid var(--card); border-radius: 50%; background: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
input[type="range"].unset { --accent: var(--track); }
input[type="range"].unset:focus-visible { outline-color: currentColor; }

.part { grid-column: 1 / -1; }
.part > label { display: flex; align-items: center; gap: 8px; font-weight: 600; }
.part input[type="checkbox"] { width: 16px; height: 16px; margin: 0; accent-color: var(--accent); }
.part > .fields { margin: 2px 0 4px 7px; padding-left: 14px; border-left: 2px solid var(--line); }

.tool { display: grid; place-items: center; width: 26px; height: 26px; padding: 0; border: 0; border-radius: 6px; background: none; color: var(--muted); }
.tool:hover { background: var(--tint); color: var(--accent); }
.link { justify-self: start; padding: 3px 0; border: 0; background: none; color: var(--accent); font-weight: 600; text-align: left; }
.links { display: flex; flex-wrap: wrap; gap: 4px 14px; width: 100%; }
.chip { display: inline-flex; align-items: center; gap: 4px; max-width: 100%; margin: 2px -8px 0 0; padding: 2px 6px 2px 9px; border: 0; border-radius: 12px; background: var(--tint); }
.chip span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.chip svg.icon, .rows svg.icon { width: 13px; height: 13px; }
.rows { display: grid; grid-template-columns: 1fr 1fr 26px; gap: 3px 6px; max-height: 152px; /* ends in mid-row, to show that there are more */ padding: 3px; margin: -3px; overflow-y: auto; }
.outline { width: 100%; height: 44px; }
.outline path { fill: var(--tint); stroke: var(--accent); stroke-width: 1.5; vector-effect: non-scaling-stroke; }

@media (pointer: coarse) {
  input[type="range"] { height: 32px; }
  input:not([type]), select, textarea { font-size: 16px; } /* or iOS zooms in on focus */
}
`;var v=g(M(),1);var F=(e,t)=>Array.from({length:e},(n,a)=>t(a)),C=e=>Number(e.toPrecision(10)),te=[...F(10,e=>1+e/10),...F(15,e=>2+e/5),...F(10,e=>5+e/2)],B=F(26,e=>10**(e-10)).flatMap(e=>te.map(t=>C(t*e))),J=[["d",86400,172800],["h",3600,7200],["min",60,120],["s",1,1],["ms",.001,.001],["us",1e-6,0]],_=e=>J.find(([,,t])=>e>=t),ne=J.flatMap(([e,t])=>B.map(n=>C(n*t)).filter(n=>_(n)[0]===e));function I(e,{low:t,high:n,whole:a,top:r,typical:o},s){let d;if(r){let p=Math.min(n,r*2**Math.max(0,Math.ceil(Math.log2(1.5*(e??0)/r)))),u=a?Math.min(p,128):r===3?60:100;d=F(u+1,N=>C(N*p/u))}else{let p=e||o;d=(s==="s"?ne:B).filter(u=>u>=p/10&&u<=p*10)}return d.filter(p=>p>=t&&p<=n&&(!a||Number.isInteger(p)))}function T(e,t){if(t!=="s"||!e)return e<1e6?String(e):e.toLocaleString("en").replaceAll(","," ");let[n,a]=_(e);return`${C(e/a)}${n}`}var c=g(y(),1);function h({field:{label:e,help:t,mark:n}}){return(0,c.jsxs)("span",{className:"label",children:[(0,c.jsx)("span",{title:t?`${e}: ${t}`:e,children:e}),n&&(0,c.jsx)("mark",{title:n[1],children:n[0]})]})}function O(e,t){return{"data-saved":!e.unsent,spellCheck:!1,onBlur:()=>e.unsent&&t(),onKeyDown({key:n,currentTarget:a}){n==="Enter"&&a.tagName==="INPUT"&&t(),n==="Escape"&&e.discard()}}}function z(e){let{set:t}=m(),n=f(e.text);function a(o=n.value){n.sent(o,t(e.path,o))}let r={"aria-label":e.label,"aria-description":e.help,value:n.value,onChange:o=>n.edit(o.target.value),...O(n,a)};return{draft:n,save:a,props:r}}function K({field:e}){let{props:t}=z(e);return(0,c.jsxs)("div",{className:"field stacked",children:[(0,c.jsx)(h,{field:e}),e.long?(0,c.jsx)("textarea",{rows:3,...t}):(0,c.jsx)("input",{...t})]})}function W({field:e}){let{save:t,props:n}=z(e);return(0,c.jsxs)("div",{className:"field",children:[(0,c.jsx)(h,{field:e}),(0,c.jsxs)("select",{"aria-label":e.label,"aria-description":e.help,value:n.value,onChange:a=>t(a.target.value),children:[e.optional&&(0,c.jsx)("option",{value:"",children:"none"}),e.options.map(([a,r])=>(0,c.jsx)("option",{value:a,children:r},a))]})]})}function j({field:e}){let{set:t}=m(),{draft:n,save:a,props:r}=z(e),o=e.unit==="records/s"?"/s":e.unit==="B"?"B":"";return(0,c.jsxs)("div",{className:"field",children:[(0,c.jsx)(h,{field:e}),e.vary&&(0,c.jsx)("button",{className:"tool",title:e.vary,"aria-label":`${e.label}: ${e.vary}`,onClick:()=>t(e.path,{vary:!0}),children:(0,c.jsx)(k,{name:"steps"})}),(0,c.jsx)("span",{className:"entry","data-unit":/\d$/.test(n.value)?o:"",children:(0,c.jsx)("input",{...r,placeholder:e.empty})}),(e.scale.top||e.scale.typical)&&(0,c.jsx)(ae,{field:e,text:n.value,onMove:n.edit,onRelease:a})]})}function ae({field:{label:e,value:t,scale:n,unit:a},text:r,onMove:o,onRelease:s}){let d=(0,v.useRef)(t),p=(0,v.useMemo)(()=>I(d.current,n,a),[d.current]),u=t!==null&&(t>=p.at(-1)||t<=(n.top?p.at(-1)/10:p[0]));u&&(d.current=t);let N=u?I(t,n,a):p,b=[...new Set(t===null?N:[...N,t])].sort((x,Z)=>x-Z),S=b.findIndex(x=>T(x,a)===r),E=S>=0?S:t===null?b.length>>1:b.indexOf(t),R=x=>T(b[x.valueAsNumber],a),$=(0,v.useRef)(null);(0,v.useEffect)(()=>{$.current.onchange=()=>s(R($.current))});let L=S<0&&t===null,Y={"--filled":L?0:E/(b.length-1)};return(0,c.jsx)("input",{ref:$,type:"range",className:L?"unset":"",style:Y,"aria-label":`${e} slider`,"aria-valuetext":r,max:b.length-1,value:E,onChange:x=>o(R(x.target))})}var l=g(y(),1),A=300;function q({field:e}){let{set:t}=m(),n=f(e.texts);function a(){let r=n.value.filter(o=>o.trim());r.length!==1&&n.sent(n.value,t(e.path,r))}return(0,l.jsxs)("div",{className:"field pair",children:[(0,l.jsx)(h,{field:e}),e.columns.map((r,o)=>(0,l.jsx)("input",{"aria-label":`${e.label}, ${r}`,placeholder:r,value:n.value[o],onChange:s=>n.edit(n.value.with(o,s.target.value)),...O(n,a)},r))]})}function G({field:e}){let{set:t}=m(),n=f(e.rows),a=n.value;function r(o=a){let s=o.filter(d=>d.some(p=>p.trim()));if(s.flat().some(d=>!d.trim()))return n.edit(o);n.sent(s,t(e.path,s))}return(0,l.jsxs)("div",{className:"field stacked",role:"group","aria-label":e.label,children:[(0,l.jsx)(h,{field:e}),e.plot&&e.plot.length>1&&(0,l.jsx)(re,{points:e.plot,steps:e.steps}),a.length>0&&(0,l.jsxs)("div",{className:"rows",children:[e.columns.map(o=>(0,l.jsx)("small",{children:o},o)),(0,l.jsx)("span",{}),a.slice(0,A).flatMap((o,s)=>[...o.map((d,p)=>(0,l.jsx)("input",{"aria-label":`${e.columns[p]}, row ${s+1}`,autoFocus:p===0&&!o.join(""),value:d,onChange:u=>n.edit(a.with(s,o.with(p,u.target.value))),...O(n,r)},`${s} ${p}`)),(0,l.jsx)("button",{className:"tool","aria-label":`Remove row ${s+1}`,onClick:()=>r(a.toSpliced(s,1)),children:(0,l.jsx)(k,{name:"close"})},s)])]}),(0,l.jsxs)("div",{className:"links",children:[a.length>A?(0,l.jsxs)("small",{children:[a.length-A," more rows are in the scenario file."]}):(0,l.jsx)("button",{className:"link",onClick:()=>n.edit([...a,["",""]]),children:"Add a row"}),e.single&&(0,l.jsx)("button",{className:"link",onClick:()=>t(e.path,e.rows[0][1]),children:"Use one value"})]})]})}function re({points:e,steps:t}){let n=e.at(-1)[0]*(t?e.length/(e.length-1):1),a=Math.max(...e.map(([,o])=>o))||1,r=e.map(([o,s])=>`${t?"H":"L"}${o/n}${t?"V":" "}${1-s/a}`).join("");return(0,l.jsx)("svg",{className:"outline",viewBox:"0 -0.05 1 1.05",preserveAspectRatio:"none","aria-hidden":!0,children:(0,l.jsx)("path",{d:`M0 1${r}H1V1`})})}function Q({field:e}){let{set:t,names:n}=m(),a=new Set(e.chosen);return(0,l.jsxs)("div",{className:"field",children:[(0,l.jsx)(h,{field:e}),(0,l.jsxs)("select",{"aria-label":e.label,"aria-description":e.help,value:"",onChange:r=>t(e.path,[...a,r.target.value]),children:[(0,l.jsx)("option",{value:"",children:"Add\u2026"}),n[e.list].filter(r=>!a.has(r)).map(r=>(0,l.jsx)("option",{value:r,children:r},r))]}),(0,l.jsx)("div",{className:"links",children:e.chosen.map(r=>(0,l.jsxs)("button",{className:"chip","aria-label":`Remove ${r}`,onClick:()=>t(e.path,e.chosen.filter(o=>o!==r)),children:[(0,l.jsx)("span",{children:r}),(0,l.jsx)(k,{name:"close"})]},r))})]})}var i=g(y(),1);function oe({data:e,send:t,handled:n}){return(0,i.jsx)(P,{value:{set:(a,r)=>t({path:a,value:r}),handled:n,names:e.names},children:(0,i.jsxs)("div",{className:e.panel?"form panel":"form",children:[e.chooser&&(0,i.jsx)(ie,{...e.chooser,pipelines:e.names.pipelines,send:t}),e.groups.map(a=>a.folded?(0,i.jsx)(le,{...a},a.title):(0,i.jsx)(se,{...a},a.title))]})})}function ie({selected:e,pools:t,pipelines:n,phases:a,send:r}){let o=(s,d)=>d.map(p=>(0,i.jsx)("option",{value:JSON.stringify([s,p]),children:p},p));return(0,i.jsxs)("header",{children:[(0,i.jsxs)("label",{children:[(0,i.jsx)("small",{children:e[0]}),(0,i.jsxs)("select",{"aria-label":"Part to edit",value:JSON.stringify(e),onChange:s=>r({select:JSON.parse(s.target.value)}),children:[(0,i.jsx)("optgroup",{label:"Pipelines",children:o("pipeline",n)}),(0,i.jsx)("optgroup",{label:"Pools",children:o("pool",t)})]})]}),a.length>0&&(0,i.jsx)("div",{className:"phases",role:"group","aria-label":"Phase",children:a.map(({kind:s,present:d,shown:p,bottleneck:u})=>(0,i.jsxs)("button",{className:d?"":"absent","aria-pressed":p,title:u?"The bottleneck":void 0,onClick:()=>r({phase:s}),children:[u&&(0,i.jsx)("i",{"aria-label":"bottleneck",children:"\u25B2 "}),d?s:`+ ${s}`]},s))})]})}function se({title:e,fields:t}){return(0,i.jsxs)("section",{children:[e&&(0,i.jsx)("h2",{children:e}),(0,i.jsx)(D,{fields:t})]})}function le({title:e,fields:t}){let[n,a]=(0,X.useState)(!1);return(0,i.jsxs)("details",{onToggle:r=>a(r.currentTarget.open),children:[(0,i.jsx)("summary",{children:e}),n&&(0,i.jsx)(D,{fields:t})]})}function D({fields:e}){return(0,i.jsx)("div",{className:"fields",children:e.map(t=>(0,i.jsx)(pe,{field:t},JSON.stringify([t.type,t.path,t.label])))})}function pe({field:e}){let{set:t}=m();switch(e.type){case"number":return(0,i.jsx)(j,{field:e});case"choice":return(0,i.jsx)(W,{field:e});case"text":return(0,i.jsx)(K,{field:e});case"pair":return(0,i.jsx)(q,{field:e});case"rows":return(0,i.jsx)(G,{field:e});case"names":return(0,i.jsx)(Q,{field:e});case"part":return(0,i.jsx)(ce,{field:e});case"action":return(0,i.jsx)("button",{className:"link",onClick:()=>t(e.path,e.value),children:e.label})}}function ce({field:e}){let{set:t}=m(),n=f(e.fields!==null),a=r=>n.sent(r,t(e.path,r||null));return(0,i.jsxs)("div",{className:"part",role:"group","aria-label":e.label,children:[(0,i.jsxs)("label",{children:[e.optional&&(0,i.jsx)("input",{type:"checkbox",checked:n.value,onChange:r=>a(r.target.checked)}),(0,i.jsx)(h,{field:e})]}),e.fields&&(0,i.jsx)(D,{fields:e.fields})]})}var $e=V(oe,U,H);export{$e as default};
