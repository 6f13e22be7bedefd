// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{a as c}from"./chunk-SIHZRBWS.js";import{a as A}from"./chunk-LY27VDBN.js";import{b as d,c as b,d as m,f as C}from"./chunk-PMARUQDX.js";var g=d(b(),1);var x=d(b(),1);function E({session:t,address:e},n,i){let a=(0,x.useRef)(0),s=()=>{a.current=n({do:"visit",url:location.href})};(0,x.useEffect)(()=>(window.addEventListener("popstate",s),()=>window.removeEventListener("popstate",s)),[]);let l=(0,x.useRef)(null);(0,x.useEffect)(()=>{if(!e||l.current===null){l.current=e?.entry??0,s();return}if(i>=a.current&&e.suffix!==location.search+location.hash){let h=e.entry>l.current?"pushState":"replaceState";history[h](null,"",location.pathname+e.suffix)}l.current=e.entry},[t,e?.suffix,e?.entry,e?.read])}function z(t){let e=a=>{a.clipboardData.setData("text/plain",t),a.preventDefault()},n=document.body.appendChild(Object.assign(document.createElement("span"),{textContent:t}));getSelection().selectAllChildren(n),document.addEventListener("copy",e);let i=document.execCommand("copy");return document.removeEventListener("copy",e),n.remove(),i}var w=d(b(),1);var y=d(b(),1),u=d(m(),1);function v({label:t,name:e,children:n}){let i=(0,y.useId)(),a=(0,y.useRef)(null);function s(l){let{bottom:h,right:D}=l.getBoundingClientRect(),N=Math.max(8,Math.min(innerWidth-D,innerWidth-348));Object.assign(a.current.style,{top:`${h+6}px`,right:`${N}px`})}return(0,u.jsxs)(u.Fragment,{children:[(0,u.jsx)("button",{className:"button","aria-label":e,popoverTarget:i,onClick:l=>s(l.currentTarget),children:t}),(0,u.jsx)("div",{className:"menu",id:i,popover:"auto",ref:a,onClick:()=>a.current.hidePopover(),children:n})]})}function f({title:t,note:e,...n}){return(0,u.jsxs)("button",{...n,children:[(0,u.jsx)("b",{children:t}),(0,u.jsx)("small",{children:e})]})}var p=d(m(),1);function M({data:t,send:e}){let n=(0,w.useRef)(null);(0,w.useEffect)(()=>{if(!t.download)return;let a=URL.createObjectURL(new Blob([t.download.text]));Object.assign(document.createElement("a"),{href:a,download:t.download.name}).click(),setTimeout(()=>URL.revokeObjectURL(a),1e4)},[t.download?.id]);function i(a){let s=a.files[0];if(!s)return;let l=new FileReader;l.onload=()=>e({do:"upload",name:s.name,base64:l.result.split(",")[1]??""}),l.readAsDataURL(s.slice(0,t.maxFileBytes+1)),a.value=""}return(0,p.jsxs)(p.Fragment,{children:[(0,p.jsx)("input",{type:"file",ref:n,hidden:!0,accept:".yaml,.yml,.json",onChange:a=>i(a.target)}),(0,p.jsxs)(v,{name:"File",label:(0,p.jsxs)(p.Fragment,{children:[(0,p.jsx)(c,{name:"file"}),(0,p.jsx)("span",{children:"File"})]}),children:[(0,p.jsx)(f,{title:"Open a scenario",note:"YAML or JSON",onClick:()=>n.current.click()}),(0,p.jsx)(f,{title:"Download the scenario",note:"YAML",onClick:()=>e({do:"download",what:"scenario"})}),(0,p.jsx)(f,{title:"Download the results",note:"CSV, each figure with its 95% interval",onClick:()=>e({do:"download",what:"results"})})]})]})}var k=d(b(),1);var r=d(m(),1);function R({examples:t,send:e}){let n=(0,k.useRef)(null);return(0,k.useEffect)(()=>n.current.showModal(),[]),(0,r.jsx)("dialog",{ref:n,"aria-label":"Examples",onClose:()=>e({do:"gallery",open:!1}),onClick:i=>i.target===n.current&&n.current.close(),children:(0,r.jsxs)("div",{className:"gallery",children:[(0,r.jsxs)("header",{children:[(0,r.jsx)("h2",{children:"Pick the chain that looks most like yours"}),(0,r.jsx)("button",{className:"button quiet","aria-label":"Close",onClick:()=>n.current.close(),children:(0,r.jsx)(c,{name:"close"})})]}),(0,r.jsxs)("div",{className:"cards",children:[t.map(({name:i,title:a,question:s,kind:l,picture:h})=>(0,r.jsxs)("button",{onClick:()=>e({do:"preset",name:i}),children:[(0,r.jsx)("img",{alt:"",src:`data:image/svg+xml,${encodeURIComponent(h)}`}),(0,r.jsxs)("b",{children:[a," ",(0,r.jsx)("i",{children:l})]}),(0,r.jsx)("small",{children:s})]},i)),(0,r.jsxs)("button",{className:"blank",onClick:()=>e({do:"blank"}),children:[(0,r.jsx)(c,{name:"plus"}),(0,r.jsx)("b",{children:"Blank canvas"}),(0,r.jsx)("small",{children:"Draw your own chain."})]})]})]})})}var L=`/* The page around the components. Custom properties are inherited into their shadow roots. */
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

.etl-verdict { min-height: 138px; } /* so that the graph stays put while a chain is drawn */
.stApp .etl-sentence { display: flex; align-items: baseline; gap: 10px; margin: 0; font-size: 22px; font-weight: 600; line-height: 1.25; overflow-wrap: anywhere; }
.etl-sentence::before { content: attr(data-sign); flex: none; width: 24px; border-radius: 50%; translate: 0 -2px; background: var(--tone, var(--accent)); color: var(--card); font-size: 15px; font-weight: 700; line-height: 24px; text-align: center; }
.etl-detail { min-height: 41px; margin: 3px 0 8px 34px; overflow-wrap: anywhere; }
.stApp .etl-detail p { margin: 0; font-size: 15px; line-height: 1.35; }
.stApp .etl-detail .etl-aside { font-size: 14px; color: var(--muted); }
.stApp .etl-verdict .etl-figures { margin-left: 34px; }
.stApp .st-key-status { position: absolute; right: 16px; bottom: 6px; width: auto; border-radius: 8px; background: var(--card); }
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
  .etl-detail, .stApp .etl-verdict .etl-figures { margin-left: 0; }
  .etl-figures > div { flex: 0 0 50%; padding-right: 6px; }
  .stApp .etl-figures dt + dd { font-size: 18px; }
}
`;var S=`nav { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 14px; min-height: 36px; padding-right: 34px; }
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
.gallery header { display: flex; align-items: center; justify-content: space-between; margin-bottom: 14px; }
h2 { margin: 0; font-size: 22px; line-height: 1.2; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); gap: 12px; }
.cards button { display: flex; flex-direction: column; gap: 3px; padding: 12px 14px 14px; border: 1px solid var(--line); border-radius: 12px; background: var(--page); text-align: left; }
.cards button:hover { border-color: var(--accent); background: var(--tint); }
.cards img { width: 100%; height: 92px; margin-bottom: 6px; object-fit: contain; }
.cards b { font-size: 16.5px; }
.cards i { margin-left: 4px; padding: 1px 7px; border: 1px solid var(--line); border-radius: 9px; font-size: 12px; font-style: normal; color: var(--muted); }
.cards .blank { align-items: center; justify-content: center; min-height: 150px; border-style: dashed; background: none; }
.blank svg.icon { width: 30px; height: 30px; color: var(--accent); }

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
`;var o=d(m(),1);document.head.append(Object.assign(document.createElement("style"),{textContent:L}));function I({data:t,send:e,handled:n,dark:i}){return E(t,e,n),U(e),(0,g.useLayoutEffect)(()=>{document.documentElement.dataset.theme=i?"dark":"light"},[i]),(0,g.useEffect)(()=>{document.title=t.name?`${t.name} \xB7 etlviz`:"etlviz"},[t.name]),(0,g.useEffect)(()=>{document.querySelector(".stMain")?.scrollTo(0,0)},[t.view]),(0,o.jsxs)("nav",{children:[(0,o.jsxs)("button",{className:"brand",title:"Back to the overview",onClick:()=>e({do:"view",name:null}),children:[(0,o.jsxs)("svg",{viewBox:"0 0 30 24","aria-hidden":!0,children:[(0,o.jsx)("path",{d:"M1 3c8 0 8 6 14 6v6c-6 0-6 6-14 6z",fill:"var(--blocked)"}),(0,o.jsx)("path",{d:"M17 9h12v6H17z",fill:"var(--accent)"})]}),"etlviz"]}),(0,o.jsx)("h1",{children:t.name}),(0,o.jsx)("p",{title:t.question,children:t.question}),(0,o.jsxs)("div",{className:"actions",children:[(0,o.jsxs)("button",{className:"button primary",onClick:()=>e({do:"gallery",open:!0}),children:[(0,o.jsx)(c,{name:"grid"})," Examples"]}),(0,o.jsx)(v,{name:"More questions",label:(0,o.jsxs)(o.Fragment,{children:[(0,o.jsx)(c,{name:"ask"}),(0,o.jsx)("span",{children:"More questions"})]}),children:[{name:null,title:"Overview",question:"Where does it choke?"},...t.views].map(({name:a,title:s,question:l})=>(0,o.jsx)(f,{title:l,note:s,"aria-current":a===t.view,onClick:()=>e({do:"view",name:a})},a))}),(0,o.jsx)("button",{className:"button quiet","aria-label":"Undo",title:"Undo (Ctrl+Z)",disabled:!t.canUndo,onClick:()=>e({do:"undo"}),children:(0,o.jsx)(c,{name:"undo"})}),(0,o.jsx)("button",{className:"button quiet","aria-label":"Redo",title:"Redo (Ctrl+Shift+Z)",disabled:!t.canRedo,onClick:()=>e({do:"redo"}),children:(0,o.jsx)(c,{name:"redo"})}),(0,o.jsx)(M,{data:t,send:e}),(0,o.jsx)(O,{})]}),t.gallery&&(0,o.jsx)(R,{examples:t.gallery,send:e})]})}function O(){let[t,e]=(0,g.useState)("");function n(){e(z(location.href)?"Copied":"Copy it from the address bar"),setTimeout(()=>e(""),2500)}return(0,o.jsxs)("button",{className:"button copy","aria-label":t||"Copy link","aria-live":"polite",onClick:n,children:[(0,o.jsx)(c,{name:t==="Copied"?"check":"link"}),(0,o.jsx)("span",{children:t||"Copy link"})]})}function U(t){(0,g.useEffect)(()=>{function e(n){let i=n.key.toLowerCase();!(n.ctrlKey||n.metaKey)||i!=="z"&&i!=="y"||n.composedPath()[0].matches("textarea, input:not([type=range], [type=checkbox], [type=radio], [data-saved=true])")||(n.preventDefault(),t({do:i==="y"||n.shiftKey?"redo":"undo"}))}return window.addEventListener("keydown",e),()=>window.removeEventListener("keydown",e)},[])}var oe=C(I,A,S);export{oe as default};
