import { onDemand } from "../../ui";

/** CodeMirror is large, so the canvas does not wait for it. */
export const Code = onDemand(
  () => import("./CodeInput"),
  ({ language }) => <div className="code-input" data-language={language} />,
);
