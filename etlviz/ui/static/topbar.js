// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
import{a as m}from"./chunk-SIHZRBWS.js";import{a as D}from"./chunk-LY27VDBN.js";import{b as i,c as y,d as g,f as B}from"./chunk-PMARUQDX.js";var w=i(y(),1);var h=i(y(),1),S=t=>new URL(t,location.origin).searchParams.get("view"),R=()=>Math.random();function j(t,e){let n=new URL(location.pathname+t,location.href);return e?n.searchParams.set("view",e):n.searchParams.delete("view"),n}function U({session:t,address:e},n,o){let a=(0,h.useRef)(0),l=()=>{a.current=n({do:"visit",url:location.href})},p=(0,h.useRef)(history.state?.chain??R()),x=(0,h.useRef)(e?.suffix);o>=a.current&&(x.current=e?.suffix);let b=(c,u)=>history[c]({chain:p.current},"",u);(0,h.useEffect)(()=>{function c({state:u}){if(u?.chain===p.current&&x.current){let E=S(location.search);b("replaceState",j(x.current,E)),a.current=n({do:"view",name:E})}else p.current=u?.chain??R(),x.current=void 0,l()}return window.addEventListener("popstate",c),()=>window.removeEventListener("popstate",c)},[]),(0,h.useEffect)(()=>{let c=document.querySelector(".stApp"),u=new MutationObserver(()=>c.dataset.testConnectionState==="CONNECTED"&&n({do:"refresh"}));return u.observe(c,{attributeFilter:["data-test-connection-state"]}),()=>u.disconnect()},[]);let C=(0,h.useRef)(null);(0,h.useEffect)(()=>{let c=C.current;if(C.current=e??{entry:0,read:0},!e||!c)return l();if(o<a.current)return;let u=e.entry>c.entry,E=e.read===c.read&&S(e.suffix)!==S(location.search),N=(u||E)&&e.suffix!==location.search+location.hash;N&&u&&(p.current=R()),b(N?"pushState":"replaceState",location.pathname+e.suffix)},[t,e?.suffix,e?.entry,e?.read])}var I=i(y(),1);var k=i(g(),1);function K(t){let e=a=>{a.clipboardData.setData("text/plain",t),a.preventDefault()},n=document.body.appendChild(Object.assign(document.createElement("span"),{textContent:t}));getSelection().selectAllChildren(n),document.addEventListener("copy",e);let o=document.execCommand("copy");return document.removeEventListener("copy",e),n.remove(),o}var W=4e3;function O(){let[t,e]=(0,I.useState)("");async function n(){let o=()=>document.querySelector("[data-sending]"),a=performance.now()+W;for(;o()&&performance.now()<a;)await new Promise(l=>setTimeout(l,30));e(o()?"Still saving: try again":K(location.href)?"Copied":"Copy it from the address bar"),setTimeout(()=>e(""),2500)}return(0,k.jsxs)("button",{className:"button copy","aria-label":t||"Copy link","aria-live":"polite",onClick:n,children:[(0,k.jsx)(m,{name:t==="Copied"?"check":"link"}),(0,k.jsx)("span",{children:t||"Copy link"})]})}var M=i(y(),1);var A=i(y(),1),f=i(g(),1);function z({label:t,name:e,children:n}){let o=(0,A.useId)(),a=(0,A.useRef)(null),l=(0,A.useRef)(null);function p(){a.current.hidePopover(),l.current.focus()}function x(b){let{bottom:C,right:c}=b.getBoundingClientRect(),u=Math.max(8,Math.min(innerWidth-c,innerWidth-348));Object.assign(a.current.style,{top:`${C+6}px`,right:`${u}px`})}return(0,f.jsxs)(f.Fragment,{children:[(0,f.jsx)("button",{ref:l,className:"button","aria-label":e,popoverTarget:o,onClick:b=>x(b.currentTarget),children:t}),(0,f.jsx)("div",{className:"menu",id:o,popover:"auto",ref:a,onClick:p,children:n})]})}function v({title:t,note:e,...n}){return(0,f.jsxs)("button",{...n,children:[(0,f.jsx)("b",{children:t}),(0,f.jsx)("small",{children:e})]})}var d=i(g(),1);function P({data:t,send:e}){let n=(0,M.useRef)(null);(0,M.useEffect)(()=>{if(!t.download)return;let a=URL.createObjectURL(new Blob([t.download.text]));Object.assign(document.createElement("a"),{href:a,download:t.download.name}).click(),setTimeout(()=>URL.revokeObjectURL(a),1e4)},[t.download?.id]);function o(a){let l=a.files[0];if(!l)return;let p=new FileReader;p.onload=()=>e({do:"upload",name:l.name,base64:p.result.split(",")[1]??""}),p.readAsDataURL(l.slice(0,t.maxFileBytes+1)),a.value=""}return(0,d.jsxs)(d.Fragment,{children:[(0,d.jsx)("input",{type:"file",ref:n,hidden:!0,accept:".yaml,.yml,.json",onChange:a=>o(a.target)}),(0,d.jsxs)(z,{name:"File",label:(0,d.jsxs)(d.Fragment,{children:[(0,d.jsx)(m,{name:"file"}),(0,d.jsx)("span",{children:"File"})]}),children:[(0,d.jsx)(v,{title:"Open a scenario",note:"YAML or JSON",onClick:()=>n.current.click()}),(0,d.jsx)(v,{title:"Download the scenario",note:"YAML",onClick:()=>e({do:"download",what:"scenario"})}),(0,d.jsx)(v,{title:"Download the results",note:"CSV, each figure with its 95% interval",onClick:()=>e({do:"download",what:"results"})})]})]})}var L=i(y(),1);var s=i(g(),1);function q({examples:t,send:e}){let n=(0,L.useRef)(null);return(0,L.useEffect)(()=>n.current.showModal(),[]),(0,s.jsx)("dialog",{ref:n,"aria-label":"Examples",onClose:()=>e({do:"gallery",open:!1}),onClick:o=>o.target===n.current&&n.current.close(),children:(0,s.jsxs)("div",{className:"gallery",children:[(0,s.jsxs)("header",{children:[(0,s.jsx)("h2",{children:"Pick the chain that looks most like yours"}),(0,s.jsxs)("button",{className:"button",onClick:()=>e({do:"blank"}),children:[(0,s.jsx)(m,{name:"plus"})," Blank canvas"]}),(0,s.jsx)("button",{className:"button quiet","aria-label":"Close",onClick:()=>n.current.close(),children:(0,s.jsx)(m,{name:"close"})})]}),(0,s.jsx)("div",{className:"cards",children:t.map(({name:o,title:a,question:l,kind:p,picture:x})=>(0,s.jsxs)("button",{onClick:()=>e({do:"preset",name:o}),children:[(0,s.jsx)("img",{alt:"",src:`data:image/svg+xml,${encodeURIComponent(x)}`}),(0,s.jsxs)("b",{children:[a," ",(0,s.jsx)("i",{children:p})]}),(0,s.jsx)("small",{children:l})]},o))})]})})}var H=`/* The page around the components. Custom properties are inherited into their shadow roots. */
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
.stApp [role="tab"][aria-selected="true"] { color: var(--accent); } /* the theme's own blue is too faint on dark */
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
/* See steady.ts. */
.stApp .st-key-answer:has([data-stage="first"], [data-stage="outdated"]) { min-height: var(--held); }
[data-pressed] .stApp .st-key-answer { flex: none; height: var(--held); overflow: clip; }
.stApp .st-key-charts { gap: 4px; padding: 0 14px 8px; }
.st-key-charts [role="tabpanel"] { padding-top: 6px; }
.st-key-charts [role="tabpanel"] .stVerticalBlock { gap: 4px; }
.st-key-layout:has([data-stage="outdated"]) :is(.etl-verdict, .st-key-charts [role="tabpanel"]) { opacity: 0.4; }

.etl-text { margin: 0; overflow-wrap: anywhere; white-space: pre-line; }
.stApp h3.etl-heading { padding: 0; font-size: 20px; font-weight: 700; }
.stApp h4.etl-subheading { padding: 6px 0 0; font-size: 17px; font-weight: 700; }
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
/* Under figures that are taller than the window, the bar stays in sight. */
.stApp :has(> [class*="st-key-progress-"]):has(.etl-progress, button) { position: sticky; bottom: 0; z-index: 2; background: var(--card); }
.stApp :has(> [class*="st-key-progress-"]):not(:has(.etl-progress, .etl-text)) { display: none; }

/* A shadow at the edge shows that there are more columns. The cover scrolls with them, and hides it at the end. */
.etl-table {
  overflow-x: auto;
  background: linear-gradient(to left, var(--card) 50%, transparent) right / 48px 100% no-repeat local,
    linear-gradient(to left, var(--track), transparent) right / 16px 100% no-repeat;
}
.etl-table table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.etl-table :is(th, td) { padding: 6px 14px 6px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
.etl-table th { font-size: 13px; font-weight: 600; color: var(--muted); }

/* A projector. */
@media (min-width: 1700px) and (min-height: 900px) {
  .stApp .st-key-layout { grid-template-columns: minmax(0, 1fr) 380px; }
  .etl-verdict { min-height: 184px; }
  .stApp .etl-sentence { font-size: 27px; }
  .stApp .etl-detail p { font-size: 18px; }
  .stApp .etl-detail .etl-aside { font-size: 16px; }
  .stApp .etl-figures :is(dt, dd) { font-size: 15px; }
  .stApp .etl-figures dt + dd { font-size: 26px; }
}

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
`;function F(){let t=document.documentElement;function e(){let o=document.querySelector(".st-key-answer");o?.style.setProperty("--held",`${o.getBoundingClientRect().height}px`)}let n=()=>t.removeAttribute("data-pressed");addEventListener("keydown",e,!0),addEventListener("pointerdown",()=>(e(),t.setAttribute("data-pressed","")),!0);for(let o of["pointerup","pointercancel","contextmenu","change"])addEventListener(o,n,!0);addEventListener("pointermove",({buttons:o})=>o||n(),!0)}var V=`nav { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 14px; min-height: 36px; padding-right: 34px; }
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
`;var r=i(g(),1);document.head.append(Object.assign(document.createElement("style"),{textContent:H}));var T=document.querySelector(".stMain");T.addEventListener("scroll",()=>document.body.toggleAttribute("data-scrolled",T.scrollTop>0));F();function Y({data:t,send:e,handled:n,dark:o}){return U(t,e,n),Z(e),(0,w.useLayoutEffect)(()=>{document.documentElement.dataset.theme=o?"dark":"light"},[o]),(0,w.useEffect)(()=>{document.title=t.name?`${t.name} \xB7 etlviz`:"etlviz"},[t.name]),(0,w.useEffect)(()=>{T.scrollTo(0,0)},[t.view]),(0,r.jsxs)("nav",{children:[(0,r.jsxs)("button",{className:"brand",title:"Back to the overview",onClick:()=>e({do:"view",name:null}),children:[(0,r.jsxs)("svg",{viewBox:"0 0 30 24","aria-hidden":!0,children:[(0,r.jsx)("path",{d:"M1 3c8 0 8 6 14 6v6c-6 0-6 6-14 6z",fill:"var(--blocked)"}),(0,r.jsx)("path",{d:"M17 9h12v6H17z",fill:"var(--accent)"})]}),"etlviz"]}),(0,r.jsx)("h1",{children:t.name}),(0,r.jsx)("p",{title:t.question,children:t.question}),(0,r.jsxs)("div",{className:"actions",children:[(0,r.jsxs)("button",{className:"button primary",onClick:()=>e({do:"gallery",open:!0}),children:[(0,r.jsx)(m,{name:"grid"})," Examples"]}),(0,r.jsx)(z,{name:"More questions",label:(0,r.jsxs)(r.Fragment,{children:[(0,r.jsx)(m,{name:"ask"}),(0,r.jsx)("span",{children:"More questions"})]}),children:[{name:null,title:"Overview",question:"Where does it choke?"},...t.views].map(({name:a,title:l,question:p})=>(0,r.jsx)(v,{title:p,note:l,"aria-current":a===t.view,onClick:()=>e({do:"view",name:a})},a))}),(0,r.jsx)("button",{className:"button quiet","aria-label":"Undo",title:"Undo (Ctrl+Z)",disabled:!t.canUndo,onClick:()=>e({do:"undo"}),children:(0,r.jsx)(m,{name:"undo"})}),(0,r.jsx)("button",{className:"button quiet","aria-label":"Redo",title:"Redo (Ctrl+Shift+Z)",disabled:!t.canRedo,onClick:()=>e({do:"redo"}),children:(0,r.jsx)(m,{name:"redo"})}),(0,r.jsx)(P,{data:t,send:e}),(0,r.jsx)(O,{})]}),t.gallery&&(0,r.jsx)(q,{examples:t.gallery,send:e})]})}function Z(t){(0,w.useEffect)(()=>{function e(n){let o=n.key.toLowerCase();!(n.ctrlKey||n.metaKey)||o!=="z"&&o!=="y"||n.composedPath()[0].matches("textarea, input:not([type=range], [type=checkbox], [type=radio], [data-saved=true])")||(n.preventDefault(),t({do:o==="y"||n.shiftKey?"redo":"undo"}))}return window.addEventListener("keydown",e),()=>window.removeEventListener("keydown",e)},[])}var ye=B(Y,D,V);export{ye as default};
