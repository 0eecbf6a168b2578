import { lazy, Suspense } from "react";
import type { CodeInputProps } from "./CodeInput";

/** CodeMirror is large, so the canvas does not wait for it. */
export const loadCodeInput = () => import("./CodeInput");
const CodeInput = lazy(loadCodeInput);

export function Code(props: CodeInputProps) {
  return (
    <Suspense fallback={<div className="code-input" data-language={props.language} />}>
      <CodeInput {...props} />
    </Suspense>
  );
}
