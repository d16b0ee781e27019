// Brings a page's "Try it" boxes to life. A page without one loads nothing more.

const boxes = document.querySelectorAll(".sumbook-try");
if (boxes.length) import("./box.js").then(({ mountBox }) => boxes.forEach(mountBox));
