/** Run one node on sample input, and pin what it gives. */
import { useMutation, useQuery } from "@tanstack/react-query";
import { Pin, PinOff, Play } from "lucide-react";
import { useState } from "react";
import { api, exactApi } from "../../api/client";
import { isObject, toJson } from "../../api/json";
import type { NodeKind, Run, Schemas, WorkflowNode } from "../../api/types";
import { updateNode } from "../../graph/edits";
import { DEFAULT_PORT, ITEM_PORT, portNames } from "../../graph/nodes";
import { Button, Dialog, ErrorNotice, Field, Loaded, Notice } from "../../ui";
import { useEditor } from "../context";
import { nodePath } from "../form/expressions";
import { requireSaved } from "../publishing";
import { JsonField, readJson, showJson } from "./JsonField";

type Samples = Schemas["Samples"];

interface TrialProps {
  node: WorkflowNode;
  samples: Samples;
  onClose: () => void;
}

const DIALOGS = {
  run: {
    title: "Run this node",
    description:
      "Only this node runs, and its calls are real. What it reads from earlier nodes comes from pins and the latest runs.",
  },
  pin: {
    title: "Pin the output",
    description: "Tests send this on instead of running the node. Published runs never use it.",
  },
};

export function NodeTrials({ node, kind }: { node: WorkflowNode; kind: NodeKind }) {
  const { draft } = useEditor();
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const samples = useQuery({
    queryKey: ["samples", draft.id, node.id, dialog],
    queryFn: () => requireSaved(draft).then(() => exactApi.get<Samples>(`${nodePath(draft.id, node.id)}samples/`)),
    enabled: dialog !== undefined,
    staleTime: Infinity,
    gcTime: 0,
  });
  const ports = portNames(node, kind).filter((port) => !(kind.shape === "container" && port === ITEM_PORT));
  const [canRun, canPin] = [kind.inlet === "each", kind.inlet !== "none" && ports.length > 0];
  if (!canRun && !canPin && !node.pin) return null;
  const onClose = () => setDialog(undefined);
  return (
    <footer className="stack inspector-foot">
      {node.pin && (
        <Notice icon={Pin}>
          Tests skip this node and send{" "}
          <code className="pinned-value truncate">{toJson(node.pin.value).slice(0, 200)}</code>
        </Notice>
      )}
      <div className="row">
        {canRun && (
          <Button icon={Play} onClick={() => setDialog("run")}>
            Run this node
          </Button>
        )}
        {canPin && (
          <Button icon={Pin} onClick={() => setDialog("pin")}>
            {node.pin ? "Edit pin" : "Pin output"}
          </Button>
        )}
        {node.pin && (
          <Button icon={PinOff} onClick={() => draft.edit(updateNode(node.id, { pin: undefined }))}>
            Unpin
          </Button>
        )}
      </div>
      {dialog && (
        <Dialog {...DIALOGS[dialog]} onClose={onClose}>
          <Loaded query={samples}>
            {(loaded) =>
              dialog === "run" ? (
                <RunForm node={node} samples={loaded} onClose={onClose} />
              ) : (
                <PinForm node={node} samples={loaded} ports={ports} onClose={onClose} />
              )
            }
          </Loaded>
        </Dialog>
      )}
    </footer>
  );
}

function RunForm({ node, samples, onClose }: TrialProps) {
  const { draft, view } = useEditor();
  const [input, setInput] = useState(showJson(samples.input ? samples.input.value : {}));
  const [vars, setVars] = useState("{}");
  const start = useMutation({
    mutationFn: () =>
      api.post<Run>(`${nodePath(draft.id, node.id)}runs/`, { input: readJson(input), vars: readJson(vars) }),
    onSuccess: ({ id }) => {
      onClose();
      view.setState({ test: { runId: id }, panel: "test" });
    },
  });
  return (
    <>
      <JsonField label="Sample input" text={input} onChange={setInput} />
      {/\bvars\b/.test(toJson(node.config)) && <JsonField label="Variables" text={vars} onChange={setVars} />}
      <ErrorNotice error={start.error} />
      <div className="dialog-actions">
        <Button
          variant="primary"
          icon={Play}
          disabled={readJson(input) === undefined || !isObject(readJson(vars))}
          busy={start.isPending}
          onClick={() => start.mutate()}
        >
          Run
        </Button>
      </div>
    </>
  );
}

function PinForm({ node, samples, ports, onClose }: TrialProps & { ports: string[] }) {
  const { draft } = useEditor();
  const known = node.pin ?? samples.output;
  const [text, setText] = useState(showJson(known ? known.value : {}));
  const [port, setPort] = useState(ports.find((name) => name === (known?.port ?? DEFAULT_PORT)) ?? ports[0]);
  const value = readJson(text);
  function pin() {
    draft.edit(updateNode(node.id, { pin: { value, port, details: known?.details } }));
    onClose();
  }
  return (
    <>
      <JsonField
        label="Output"
        hint={
          node.pin
            ? undefined
            : known
              ? "As in its latest run."
              : "It has not run lately, so write what it should send."
        }
        text={text}
        onChange={setText}
      />
      <Field label="Leaves by">
        {(control) => (
          <select {...control} className="input" value={port} onChange={({ target }) => setPort(target.value)}>
            {ports.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        )}
      </Field>
      <div className="dialog-actions">
        <Button variant="primary" icon={Pin} disabled={value === undefined} onClick={pin}>
          Pin
        </Button>
      </div>
    </>
  );
}
