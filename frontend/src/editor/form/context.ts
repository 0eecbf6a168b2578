import type { FieldPathId } from "@rjsf/utils";
import { createContext, use } from "react";
import type { JsonObject } from "../../api/json";
import type { Problem, WorkflowNode } from "../../api/types";

interface Config {
  config: JsonObject;
  problems: Problem[];
  workflowId?: string;
  node?: WorkflowNode;
  readOnly?: boolean;
  /** Changes whenever the sample data behind previews may have. */
  dataKey?: string;
  /** Undefined removes the setting. */
  setSetting: (name: string, value: unknown) => void;
}

export const ConfigContext = createContext<Config>({ config: {}, problems: [], setSetting: () => {} });

/** The server's complaints about one setting and, if it has no fields of its own in the form, its parts. */
export function useProblem({ path }: FieldPathId, { withParts }: { withParts: boolean }): string {
  const here = path.join(".");
  return use(ConfigContext)
    .problems.filter(({ setting }) => setting === here || (withParts && setting?.startsWith(`${here}.`)))
    .map(({ message }) => message)
    .join(" ");
}
