// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{a as c}from"./chunk-SIHZRBWS.js";import{a as M}from"./chunk-LY27VDBN.js";import{b as d,c as b,d as g,f as E}from"./chunk-PMARUQDX.js";var x=d(b(),1);var f=d(b(),1);function z({session:t,address:e},o,i){let a=(0,f.useRef)(0),s=()=>{a.current=o({do:"visit",url:location.href})};(0,f.useEffect)(()=>(window.addEventListener("popstate",s),()=>window.removeEventListener("popstate",s)),[]),(0,f.useEffect)(()=>{let m=document.querySelector(".stApp"),y=new MutationObserver(()=>m.dataset.testConnectionState==="CONNECTED"&&o({do:"refresh"}));return y.observe(m,{attributeFilter:["data-test-connection-state"]}),()=>y.disconnect()},[]);let r=(0,f.useRef)(null);(0,f.useEffect)(()=>{if(!e||r.current===null){r.current=e?.entry??0,s();return}if(i>=a.current&&e.suffix!==location.search+location.hash){let m=e.entry>r.current?"pushState":"replaceState";history[m](null,"",location.pathname+e.suffix)}r.current=e.entry},[t,e?.suffix,e?.entry,e?.read])}function L(t){let e=a=>{a.clipboardData.setData("text/plain",t),a.preventDefault()},o=document.body.appendChild(Object.assign(document.createElement("span"),{textContent:t}));getSelection().selectAllChildren(o),document.addEventListener("copy",e);let i=document.execCommand("copy");return document.removeEventListener("copy",e),o.remove(),i}var k=d(b(),1);var v=d(b(),1),u=d(g(),1);function w({label:t,name:e,children:o}){let i=(0,v.useId)(),a=(0,v.useRef)(null);function s(r){let{bottom:m,right:y}=r.getBoundingClientRect(),D=Math.max(8,Math.min(innerWidth-y,innerWidth-348));Object.assign(a.current.style,{top:`${m+6}px`,right:`${D}px`})}return(0,u.jsxs)(u.Fragment,{children:[(0,u.jsx)("button",{className:"button","aria-label":e,popoverTarget:i,onClick:r=>s(r.currentTarget),children:t}),(0,u.jsx)("div",{className:"menu",id:i,popover:"auto",ref:a,onClick:()=>a.current.hidePopover(),children:o})]})}function h({title:t,note:e,...o}){return(0,u.jsxs)("button",{...o,children:[(0,u.jsx)("b",{children:t}),(0,u.jsx)("small",{children:e})]})}var p=d(g(),1);function R({data:t,send:e}){let o=(0,k.useRef)(null);(0,k.useEffect)(()=>{if(!t.download)return;let a=URL.createObjectURL(new Blob([t.download.text]));Object.assign(document.createElement("a"),{href:a,download:t.download.name}).click(),setTimeout(()=>URL.revokeObjectURL(a),1e4)},[t.download?.id]);function i(a){let s=a.files[0];if(!s)return;let r=new FileReader;r.onload=()=>e({do:"upload",name:s.name,base64:r.result.split(",")[1]??""}),r.readAsDataURL(s.slice(0,t.maxFileBytes+1)),a.value=""}return(0,p.jsxs)(p.Fragment,{children:[(0,p.jsx)("input",{type:"file",ref:o,hidden:!0,accept:".yaml,.yml,.json",onChange:a=>i(a.target)}),(0,p.jsxs)(w,{name:"File",label:(0,p.jsxs)(p.Fragment,{children:[(0,p.jsx)(c,{name:"file"}),(0,p.jsx)("span",{children:"File"})]}),children:[(0,p.jsx)(h,{title:"Open a scenario",note:"YAML or JSON",onClick:()=>o.current.click()}),(0,p.jsx)(h,{title:"Download the scenario",note:"YAML",onClick:()=>e({do:"download",what:"scenario"})}),(0,p.jsx)(h,{title:"Download the results",note:"CSV, each figure with its 95% interval",onClick:()=>e({do:"download",what:"results"})})]})]})}var C=d(b(),1);var l=d(g(),1);function S({examples:t,send:e}){let o=(0,C.useRef)(null);return(0,C.useEffect)(()=>o.current.showModal(),[]),(0,l.jsx)("dialog",{ref:o,"aria-label":"Examples",onClose:()=>e({do:"gallery",open:!1}),onClick:i=>i.target===o.current&&o.current.close(),children:(0,l.jsxs)("div",{className:"gallery",children:[(0,l.jsxs)("header",{children:[(0,l.jsx)("h2",{children:"Pick the chain that looks most like yours"}),(0,l.jsxs)("button",{className:"button",onClick:()=>e({do:"blank"}),children:[(0,l.jsx)(c,{name:"plus"})," Blank canvas"]}),(0,l.jsx)("button",{className:"button quiet","aria-label":"Close",onClick:()=>o.current.close(),children:(0,l.jsx)(c,{name:"close"})})]}),(0,l.jsx)("div",{className:"cards",children:t.map(({name:i,title:a,question:s,kind:r,picture:m})=>(0,l.jsxs)("button",{onClick:()=>e({do:"preset",name:i}),children:[(0,l.jsx)("img",{alt:"",src:`data:image/svg+xml,${encodeURIComponent(m)}`}),(0,l.jsxs)("b",{children:[a," ",(0,l.jsx)("i",{children:r})]}),(0,l.jsx)("small",{children:s})]},i))})]})})}var N=`/* The page around the components. Custom properties are inherited into their shadow roots. */
:root {
  --busy: #0072b2; --blocked: #e69f00; --idle: #9aa5b1; --bottleneck: #d6336c; /* as in charts/style.py */
  --page: #f4f6f9; --card: #fff; --line: #dce1e8; /* as in .streamlit/config.toml */
  --well: #eaeef3; --raised: #fff; --track: #c9d1db; --muted: #5a6676;
  --accent: #0b66c3; --on-accent: #fff; --good: #12805c; --warning: #a86400; --error: #c92a4f;
  --tint: color-mix(in srgb, var(--accent) 10%, var(--card));
}
:root[data-theme="dark"] {
  --page: #0f141c; --card: #181f2a; --line: #2d3746;
  --well: #0f141c; --raised: #2d3746; --track: #414d5f; --muted: #9ba7b8;
  --accent: #5aa9f7; --on-accent: #08131f; --good: #3ecf9a; --warning: #f0b13c; --error: #ff7a98;
}

.stApp .stMainBlockContainer { max-width: 1900px; padding: 10px 20px 32px; }
.stApp .stMainBlockContainer > .stVerticalBlock { gap: 10px; }
.stApp .stAppHeader { position: absolute; left: auto; right: 0; width: auto; background: none; }
[data-scrolled] .stApp .stMainMenu { display: none; } /* it would float over the panel */
.stApp .stAppToolbar > div > :first-child { display: none; }
.stApp .stAppToolbar > div > :last-child { min-width: 0; margin: 0 10px 0 0; }
.stApp [data-stale="true"] { opacity: 1; } /* only an outdated answer is dimmed, by the rule below */
.stApp .stStatusWidget:has([data-testid="stStatusWidgetRunningIcon"]) { display: none; }
.stApp .stStatusWidget { position: fixed; top: 54px; right: 20px; padding: 6px 12px; border: 1px solid var(--warning); border-radius: 8px; background: var(--card); }

.stApp .st-key-layout { display: grid; grid-template-columns: minmax(0, 1fr) 340px; grid-template-rows: auto auto auto 1fr; gap: 10px 14px; align-items: start; }
.st-key-layout > * { grid-column: 1; min-width: 0; }
.st-key-layout > :has(> .st-key-panel) { grid-area: 1 / 2 / 5; position: sticky; top: 10px; }
.st-key-answer, .st-key-panel, .st-key-charts, .st-key-layout > * > [class*="st-key-view-"] { border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
.st-key-layout > * > [class*="st-key-view-"] { padding: 14px 18px 18px; }
.stApp .st-key-panel { flex: none; max-height: calc(100vh - 66px); overflow-y: auto; scrollbar-width: thin; }
.stApp .st-key-answer { position: relative; gap: 0; padding: 12px 18px; }
.stApp .st-key-charts { gap: 4px; padding: 0 14px 8px; }
.st-key-charts [role="tabpanel"] { padding-top: 6px; }
.st-key-charts [role="tabpanel"] .stVerticalBlock { gap: 4px; }
.st-key-layout:has([data-stage="outdated"]) :is(.etl-verdict, .st-key-charts [role="tabpanel"]) { opacity: 0.4; }

.etl-text { margin: 0; overflow-wrap: anywhere; white-space: pre-line; }
.stApp h3.etl-heading { padding: 0; font-size: 20px; font-weight: 700; }
.etl-note { font-size: 14px; color: var(--muted); }
.etl-good { --tone: var(--good); }
.etl-warning { --tone: var(--warning); }
.etl-error { --tone: var(--error); }
.etl-text:is(.etl-good, .etl-warning, .etl-error) { padding: 8px 12px; border-left: 4px solid var(--tone); border-radius: 6px; background: color-mix(in srgb, var(--tone) 11%, var(--card)); }
.stApp .st-key-message { position: fixed; z-index: 1000; bottom: 18px; left: 50%; width: min(720px, 100vw - 24px); padding: 8px; translate: -50%; border: 1px solid var(--error); border-radius: 12px; background: var(--card); box-shadow: 0 12px 40px rgb(0 0 0 / 0.3); }

.stApp .etl-figures { display: flex; flex-wrap: wrap; gap: 8px 0; margin: 0; padding: 0; }
.etl-figures > div { min-width: 0; padding: 0 22px 0 12px; border-left: 2px solid var(--line); }
.stApp .etl-figures :is(dt, dd) { margin: 0; padding: 0; font-size: 13px; font-weight: 400; line-height: 1.25; overflow-wrap: anywhere; color: var(--muted); }
.stApp .etl-figures dt + dd { font-size: 21px; font-weight: 700; font-variant-numeric: tabular-nums; color: inherit; }

.etl-verdict { min-height: 156px; } /* so that the graph stays put while a chain is drawn */
.stApp .etl-sentence { display: flex; align-items: baseline; gap: 10px; margin: 0; font-size: 22px; font-weight: 600; line-height: 1.25; overflow-wrap: anywhere; }
.etl-sentence::before { content: attr(data-sign); flex: none; width: 24px; border-radius: 50%; translate: 0 -2px; background: var(--tone, var(--accent)); color: var(--card); font-size: 15px; font-weight: 700; line-height: 24px; text-align: center; }
.etl-detail { min-height: 41px; margin: 3px 0 8px 34px; overflow-wrap: anywhere; }
.stApp .etl-detail p { margin: 0; font-size: 15px; line-height: 1.35; }
.stApp .etl-detail .etl-aside { font-size: 14px; color: var(--muted); }
.stApp .etl-verdict .etl-figures { margin-left: 34px; }
.stApp .st-key-status button { min-height: 0; }
.st-key-status .etl-progress progress { width: 80px; flex: none; }
.stApp .st-key-to-plan button p { font-size: 15px; font-weight: 700; color: var(--accent); }
.stApp .st-key-status { position: absolute; right: 16px; bottom: 7px; width: auto; border-radius: 8px; background: var(--card); }
.etl-progress { display: flex; align-items: center; gap: 10px; font-size: 14px; color: var(--muted); }
.etl-progress progress { flex: 0 1 220px; min-width: 60px; accent-color: var(--accent); }

.etl-table { overflow-x: auto; }
.etl-table table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.etl-table :is(th, td) { padding: 6px 14px 6px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
.etl-table th { font-size: 13px; font-weight: 600; color: var(--muted); }

@media (max-width: 860px) {
  .stApp .stMainBlockContainer { padding: 10px 10px 32px; }
  .stApp .st-key-layout { grid-template-columns: minmax(0, 1fr); grid-template-rows: none; }
  .st-key-layout > :has(> .st-key-panel) { grid-area: auto / 1; position: static; }
  .stApp .st-key-panel { max-height: none; }
  .stApp .st-key-answer, .st-key-layout > * > [class*="st-key-view-"] { padding: 12px; }
  .stApp .st-key-status { position: static; }
  .stApp .etl-sentence { font-size: 18px; }
  .etl-detail, .stApp .etl-verdict .etl-figures { margin-inline: 0; }
  .etl-figures > div { flex: 0 0 50%; padding-right: 6px; }
  .stApp .etl-figures dt + dd { font-size: 18px; }
}
`;var T=`nav { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 14px; min-height: 36px; padding-right: 34px; }
.brand { display: flex; align-items: center; gap: 8px; padding: 0; border: 0; background: none; font-size: 20px; font-weight: 700; letter-spacing: -0.02em; }
.brand svg { height: 22px; }
nav > p { display: -webkit-box; flex: 1 1 0; min-width: 0; margin: 0; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 2; font-size: 14px; line-height: 1.2; color: var(--muted); }
h1 { max-width: 18vw; margin: 0; font-size: 17px; font-weight: 700; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
h1:not(:empty) { padding-left: 14px; border-left: 1px solid var(--line); }
.actions { display: flex; gap: 6px; }
.copy { min-width: 106px; justify-content: center; }

.menu, dialog { border: 1px solid var(--line); background: var(--card); color: inherit; box-shadow: 0 16px 48px rgb(0 0 0 / 0.22); }
.menu { inset: auto; width: min(340px, 100vw - 16px); max-height: calc(100vh - 110px); margin: 0; padding: 6px; border-radius: 12px; }
.menu button { display: block; width: 100%; padding: 7px 10px; border: 0; border-radius: 8px; background: none; text-align: left; line-height: 1.3; }
.menu button:hover:not(:disabled), .menu [aria-current="true"] { background: var(--tint); }
b { display: block; font-size: 15px; font-weight: 600; }
small { display: block; font-size: 13.5px; line-height: 1.3; color: var(--muted); }

dialog { width: min(1160px, 100vw - 24px); max-width: none; max-height: calc(100vh - 32px); padding: 0; border-radius: 16px; }
dialog::backdrop { background: rgb(10 14 22 / 0.55); }
.gallery { padding: 18px 22px 22px; }
.gallery header { display: flex; align-items: center; gap: 8px; margin-bottom: 14px; }
h2 { flex: 1; margin: 0; font-size: clamp(16px, 3vw, 22px); line-height: 1.2; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); gap: 12px; }
.cards button { display: flex; flex-direction: column; gap: 3px; padding: 12px 14px 14px; border: 1px solid var(--line); border-radius: 12px; background: var(--page); text-align: left; }
.cards button:hover { border-color: var(--accent); background: var(--tint); }
.cards img { width: 100%; height: 92px; margin-bottom: 6px; object-fit: contain; }
.cards b { font-size: 16.5px; }
.cards i { margin-left: 4px; padding: 1px 7px; border: 1px solid var(--line); border-radius: 9px; font-size: 12px; font-style: normal; color: var(--muted); }

@media (max-width: 860px) {
  nav { padding-right: 0; }
  h1 { flex: 1 1 0; max-width: none; margin-right: 34px; }
  nav > p { flex-basis: 100%; order: 1; -webkit-line-clamp: 4; }
  .actions { width: 100%; justify-content: space-between; }
  .copy { min-width: 0; }
}
@media (max-width: 600px) {
  .actions .button span { display: none; }
}
`;var n=d(g(),1);document.head.append(Object.assign(document.createElement("style"),{textContent:N}));var A=document.querySelector(".stMain");A.addEventListener("scroll",()=>document.body.toggleAttribute("data-scrolled",A.scrollTop>0));function I({data:t,send:e,handled:o,dark:i}){return z(t,e,o),U(e),(0,x.useLayoutEffect)(()=>{document.documentElement.dataset.theme=i?"dark":"light"},[i]),(0,x.useEffect)(()=>{document.title=t.name?`${t.name} \xB7 etlviz`:"etlviz"},[t.name]),(0,x.useEffect)(()=>{A.scrollTo(0,0)},[t.view]),(0,n.jsxs)("nav",{children:[(0,n.jsxs)("button",{className:"brand",title:"Back to the overview",onClick:()=>e({do:"view",name:null}),children:[(0,n.jsxs)("svg",{viewBox:"0 0 30 24","aria-hidden":!0,children:[(0,n.jsx)("path",{d:"M1 3c8 0 8 6 14 6v6c-6 0-6 6-14 6z",fill:"var(--blocked)"}),(0,n.jsx)("path",{d:"M17 9h12v6H17z",fill:"var(--accent)"})]}),"etlviz"]}),(0,n.jsx)("h1",{children:t.name}),(0,n.jsx)("p",{title:t.question,children:t.question}),(0,n.jsxs)("div",{className:"actions",children:[(0,n.jsxs)("button",{className:"button primary",onClick:()=>e({do:"gallery",open:!0}),children:[(0,n.jsx)(c,{name:"grid"})," Examples"]}),(0,n.jsx)(w,{name:"More questions",label:(0,n.jsxs)(n.Fragment,{children:[(0,n.jsx)(c,{name:"ask"}),(0,n.jsx)("span",{children:"More questions"})]}),children:[{name:null,title:"Overview",question:"Where does it choke?"},...t.views].map(({name:a,title:s,question:r})=>(0,n.jsx)(h,{title:r,note:s,"aria-current":a===t.view,onClick:()=>e({do:"view",name:a})},a))}),(0,n.jsx)("button",{className:"button quiet","aria-label":"Undo",title:"Undo (Ctrl+Z)",disabled:!t.canUndo,onClick:()=>e({do:"undo"}),children:(0,n.jsx)(c,{name:"undo"})}),(0,n.jsx)("button",{className:"button quiet","aria-label":"Redo",title:"Redo (Ctrl+Shift+Z)",disabled:!t.canRedo,onClick:()=>e({do:"redo"}),children:(0,n.jsx)(c,{name:"redo"})}),(0,n.jsx)(R,{data:t,send:e}),(0,n.jsx)(q,{})]}),t.gallery&&(0,n.jsx)(S,{examples:t.gallery,send:e})]})}function q(){let[t,e]=(0,x.useState)("");function o(){e(L(location.href)?"Copied":"Copy it from the address bar"),setTimeout(()=>e(""),2500)}return(0,n.jsxs)("button",{className:"button copy","aria-label":t||"Copy link","aria-live":"polite",onClick:o,children:[(0,n.jsx)(c,{name:t==="Copied"?"check":"link"}),(0,n.jsx)("span",{children:t||"Copy link"})]})}function U(t){(0,x.useEffect)(()=>{function e(o){let i=o.key.toLowerCase();!(o.ctrlKey||o.metaKey)||i!=="z"&&i!=="y"||o.composedPath()[0].matches("textarea, input:not([type=range], [type=checkbox], [type=radio], [data-saved=true])")||(o.preventDefault(),t({do:i==="y"||o.shiftKey?"redo":"undo"}))}return window.addEventListener("keydown",e),()=>window.removeEventListener("keydown",e)},[])}var ne=E(I,M,T);export{ne as default};
