import { Icon } from "../shared/Icon";
import { useDraft, useForm } from "./context";
import { Label, saving } from "./inputs";
import type { FieldOf } from "./types";

const ROWS_SHOWN = 300;

export function PairField({ field }: { field: FieldOf<"pair"> }) {
  const { set } = useForm();
  const draft = useDraft(field.texts);
  function save() {
    const given = draft.value.filter((text) => text.trim());
    if (given.length === 1) return;
    draft.sent(draft.value, set(field.path, given));
  }
  return (
    <div className="field pair">
      <Label field={field} />
      {field.columns.map((column, i) => (
        <input
          key={column}
          aria-label={`${field.label}, ${column}`}
          placeholder={column}
          value={draft.value[i]}
          onChange={(event) => draft.edit(draft.value.with(i, event.target.value))}
          {...saving(draft, save)}
        />
      ))}
    </div>
  );
}

/** A schedule, a table of points or a list of windows. */
export function RowsField({ field }: { field: FieldOf<"rows"> }) {
  const { set } = useForm();
  const draft = useDraft(field.rows);
  const rows = draft.value;
  function save(all = rows) {
    const given = all.filter((row) => row.some((cell) => cell.trim()));
    if (given.flat().some((cell) => !cell.trim())) return draft.edit(all);
    draft.sent(given, set(field.path, given));
  }
  return (
    <div className="field stacked" role="group" aria-label={field.label}>
      <Label field={field} />
      {field.plot && field.plot.length > 1 && <Outline points={field.plot} steps={field.steps} />}
      {rows.length > 0 && (
        <div className="rows">
          {field.columns.map((column) => <small key={column}>{column}</small>)}
          <span />
          {rows.slice(0, ROWS_SHOWN).flatMap((row, r) => [
            ...row.map((cell, c) => (
              <input
                key={`${r} ${c}`}
                aria-label={`${field.columns[c]}, row ${r + 1}`}
                autoFocus={c === 0 && !row.join("")}
                value={cell}
                onChange={(event) => draft.edit(rows.with(r, row.with(c, event.target.value)))}
                {...saving(draft, save)}
              />
            )),
            <button key={r} className="tool" aria-label={`Remove row ${r + 1}`} onClick={() => save(rows.toSpliced(r, 1))}>
              <Icon name="close" />
            </button>,
          ])}
        </div>
      )}
      <div className="links">
        {rows.length > ROWS_SHOWN ? (
          <small>{rows.length - ROWS_SHOWN} more rows are in the scenario file.</small>
        ) : (
          <button className="link" onClick={() => draft.edit([...rows, ["", ""]])}>Add a row</button>
        )}
        {field.single && <button className="link" onClick={() => set(field.path, field.rows[0][1])}>Use one value</button>}
      </div>
    </div>
  );
}

function Outline({ points, steps }: { points: number[][]; steps?: boolean }) {
  const end = points.at(-1)![0] * (steps ? points.length / (points.length - 1) : 1);
  const top = Math.max(...points.map(([, y]) => y)) || 1;
  const path = points.map(([x, y]) => `${steps ? "H" : "L"}${x / end}${steps ? "V" : " "}${1 - y / top}`).join("");
  return (
    <svg className="outline" viewBox="0 -0.05 1 1.05" preserveAspectRatio="none" aria-hidden>
      <path d={`M0 1${path}H1V1`} />
    </svg>
  );
}

export function NamesField({ field }: { field: FieldOf<"names"> }) {
  const { set, names } = useForm();
  const chosen = new Set(field.chosen);
  return (
    <div className="field">
      <Label field={field} />
      <select aria-label={field.label} aria-description={field.help} value="" onChange={(event) => set(field.path, [...chosen, event.target.value])}>
        <option value="">Add…</option>
        {names[field.list].filter((name) => !chosen.has(name)).map((name) => <option key={name} value={name}>{name}</option>)}
      </select>
      <div className="links">
        {field.chosen.map((name) => (
          <button key={name} className="chip" aria-label={`Remove ${name}`} onClick={() => set(field.path, field.chosen.filter((other) => other !== name))}>
            <span>{name}</span>
            <Icon name="close" />
          </button>
        ))}
      </div>
    </div>
  );
}
