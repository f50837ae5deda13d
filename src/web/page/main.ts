import { App } from "./app.js";
import { isSavedPage, showSavedPage } from "./saved-page.js";

const main = document.body.appendChild(document.createElement("main"));
if (isSavedPage()) {
  void showSavedPage(main);
} else {
  new App(main);
}
