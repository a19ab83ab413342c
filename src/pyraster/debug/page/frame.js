// Fills the page, once the other scripts have been read.

byId("summary").textContent =
  `${data.width}×${data.height} · ${counted(tree.names.length)} nodes · ${counted(data.drawCount)} draws · `
  + `${counted(data.triangleCount)} triangles`;
byId("views").append(...Object.keys(data.views).map(name => button("", () => showView(name), name)));
showView("picture");
setZoom(null);
showTree();
showFindings();
if (data.selected !== null) await selectDraw(data.selected);
document.body.dataset.ready = "true";
