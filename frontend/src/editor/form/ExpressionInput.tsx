import type { CompletionSource } from "@codemirror/autocomplete";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CornerDownRight } from "lucide-react";
import { use, useEffect, useState } from "react";
import { api } from "../../api/client";
import { queryClient } from "../../api/queryClient";
import type { Schemas } from "../../api/types";
import { Code } from "./Code";
import type { CodeInputProps } from "./CodeInput";
import { ConfigContext } from "./context";
import { completionsFor, hasExpression, nodePath, openExpression, type Mode } from "./expressions";

const QUIET_MS = 200;

interface ExpressionInputProps extends Omit<CodeInputProps, "complete"> {
  mode: Mode;
  /** A dotted path into the node's config. */
  setting?: string;
}

/** Text that may hold expressions, with completion and a preview of the result. */
export function ExpressionInput({ mode, setting, ...code }: ExpressionInputProps) {
  const { workflowId, node, readOnly, dataKey } = use(ConfigContext);
  const path = workflowId && node && !readOnly ? nodePath(workflowId, node.id) : undefined;

  const complete: CompletionSource = async ({ state, pos, explicit }) => {
    const source = openExpression(state.sliceDoc(0, pos), mode);
    if (source === undefined || !path || !(explicit || /(^\s*|\|\s*|[.\p{L}_])$/u.test(source))) return null;
    const known = await queryClient
      .fetchQuery({
        queryKey: ["completions", path, dataKey],
        queryFn: () => api.get<Schemas["Completions"]>(`${path}completions/`),
        staleTime: 10_000,
      })
      .catch(() => undefined);
    return known ? completionsFor(source, pos, known) : null;
  };
  return (
    <div className="expression">
      <Code {...code} complete={complete} />
      {path && hasExpression(code.value, mode) && (
        <Preview path={path} mode={mode} setting={setting} source={code.value} isQuiet={code.control["aria-invalid"]} />
      )}
    </div>
  );
}

function Preview({
  path,
  isQuiet,
  source,
  mode,
  setting,
}: Schemas["ExpressionRequest"] & { path: string; isQuiet?: boolean }) {
  const { dataKey } = use(ConfigContext);
  const [settled, setSettled] = useState({ source, mode }); // together, since what is typed may change the mode
  useEffect(() => {
    const timer = setTimeout(() => setSettled({ source, mode }), QUIET_MS);
    return () => clearTimeout(timer);
  }, [source, mode]);
  const { data } = useQuery({
    queryKey: ["previews", path, setting, settled, dataKey],
    queryFn: () => api.post<Schemas["Preview"]>(`${path}preview/`, { setting, ...settled }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (isQuiet) return null; // the field's own problem is shown instead
  const { text, type, error, unknown, is_example: isExample } = data ?? {};
  const result = type === "text" && mode !== "text" ? `"${text}"` : text;
  return (
    <output className="expression-preview" aria-label="Preview" aria-live="off">
      <CornerDownRight />
      <span className={error ? "toned" : undefined} data-tone="warning" title={error ?? text}>
        {error ?? unknown ?? (result === "" ? "Empty" : result)}
        {isExample && !error && " (with example data)"}
      </span>
    </output>
  );
}
