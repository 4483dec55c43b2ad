import { render } from "preact";
import "./ui/theme.css";
import { followServer } from "./api/live";
import { App } from "./shell/App";

followServer();
render(<App />, document.body);
