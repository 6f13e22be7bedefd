const axis = { gridcolor: "#e8ebef", linecolor: "#aab2bd", automargin: true };
const font = { family: "system-ui, sans-serif", size: 12, color: "#1c2430" };
const template = { layout: { font, xaxis: { ...axis, showline: true }, yaxis: axis } };

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  Plotly.newPlot(chart, data, { ...layout, template }, { displayModeBar: false, responsive: true });
}
