// A page without an origin of its own may load no module, so only this classic script can say what is wrong.

if (self.origin === "null" || location.protocol === "file:") {
  document.body.dataset.status = "error";
  const message = document.querySelector(".loading");
  const why =
    location.protocol === "file:"
      ? "from a file on disk. Put its folder on a web server."
      : 'in this sandboxed frame. The frame needs sandbox="allow-scripts allow-same-origin", or no sandbox.';
  if (message) message.textContent = `Pathfold cannot start ${why}`;
}
