// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt
var t=`* { box-sizing: border-box; }
button, input, select, textarea { font: inherit; color: inherit; }
button { cursor: pointer; }
button:disabled { cursor: default; opacity: 0.35; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
svg.icon { width: 17px; height: 17px; flex: none; fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; }

.button {
  display: inline-flex; align-items: center; gap: 6px; height: 34px; padding: 0 11px;
  border: 1px solid var(--line); border-radius: 8px; background: var(--card);
  font-size: 14.5px; font-weight: 600; white-space: nowrap;
}
.button:hover:not(:disabled) { border-color: var(--accent); }
.button.primary { border-color: transparent; background: var(--accent); color: var(--on-accent); }
.button.quiet { padding: 0 8px; border-color: transparent; background: none; }
`;export{t as a};
