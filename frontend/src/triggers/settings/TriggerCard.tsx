import { useMutation } from "@tanstack/react-query";
import { Copy, ExternalLink, Pencil, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/client";
import { toJson } from "../../api/json";
import { Badge, Button, Confirm, IconButton, Notice, Time, toast, toastError, Toggle } from "../../ui";
import { exampleOf, type Input } from "../inputs";
import { refreshTriggers, type Trigger } from "../queries";
import { inZone, KINDS } from "./kinds";

interface TriggerCardProps {
  trigger: Trigger;
  inputs: Input[];
  isHeld: boolean;
  /** Absent for those who may only look. */
  onEdit?: () => void;
}

function traitsOf(trigger: Trigger) {
  const { kind, enabled, is_signed, returns_output, callback_url, is_public } = trigger;
  return [
    !enabled && "Off",
    is_signed && "Signed",
    kind === "webhook" && returns_output && "Replies with the output",
    callback_url && "Calls back",
    kind === "form" && (is_public ? "Anyone with the link" : "Sign-in needed"),
  ].filter((trait) => typeof trait === "string" && trait !== "") as string[];
}

export function TriggerCard({ trigger, inputs, isHeld, onEdit }: TriggerCardProps) {
  const { id, kind, url, next_at, time_zone, last_fired_at } = trigger;
  const { icon: Icon, label } = KINDS[kind];
  const name = trigger.name || label;
  const [asking, setAsking] = useState<"delete" | "replace">();
  const toggle = useMutation({
    mutationFn: (enabled: boolean) => api.patch(`triggers/${id}/`, { enabled }),
    onSuccess: refreshTriggers,
    onError: toastError,
  });
  return (
    <article className="card trigger-card" aria-label={name}>
      <header className="row">
        <Icon className="muted" />
        <h3>{name}</h3>
        {traitsOf(trigger).map((trait) => (
          <Badge key={trait}>{trait}</Badge>
        ))}
        <span className="grow" />
        <span className="muted">
          {last_fired_at ? (
            <>
              Last run <Time at={last_fired_at} />
            </>
          ) : (
            "No runs yet"
          )}
        </span>
        {onEdit && (
          <span className="row">
            <Toggle
              aria-label={`${name} is on`}
              checked={toggle.isPending ? toggle.variables : trigger.enabled}
              onCheckedChange={(enabled) => toggle.mutate(enabled)}
            />
            <IconButton icon={Pencil} label="Edit" onClick={onEdit} />
            <IconButton icon={Trash2} label="Delete" onClick={() => setAsking("delete")} />
          </span>
        )}
      </header>
      {kind === "schedule" && (
        <p>
          {trigger.cron_in_words} <span className="muted">({time_zone})</span>
          {next_at && !isHeld && !trigger.problem && (
            <span className="muted"> · Next: {inZone(next_at, time_zone)}</span>
          )}
        </p>
      )}
      {trigger.problem && <Notice tone="warning">{trigger.problem}</Notice>}
      {url && <Address url={url} canOpen={kind === "form"} onReplace={() => setAsking("replace")} />}
      {!url && onEdit && kind !== "schedule" && (
        <div className="row">
          <Button icon={RefreshCw} onClick={() => setAsking("replace")}>
            Replace address
          </Button>
        </div>
      )}
      {url && kind === "webhook" && (
        <details>
          <summary className="muted">Example call</summary>
          <pre tabIndex={0}>{exampleCall(trigger, inputs)}</pre>
        </details>
      )}
      {asking === "delete" && (
        <Confirm
          title={`Delete ${name}?`}
          description="It starts no more runs. The runs that it has started stay."
          action={`Delete ${kind}`}
          onConfirm={() => api.delete(`triggers/${id}/`).then(refreshTriggers)}
          onClose={() => setAsking(undefined)}
        />
      )}
      {asking === "replace" && (
        <Confirm
          title="Replace the address?"
          description="The present one stops working at once. Do this if it has reached someone who should not have it."
          action="Replace address"
          onConfirm={() => api.post(`triggers/${id}/address/`).then(refreshTriggers)}
          onClose={() => setAsking(undefined)}
        />
      )}
    </article>
  );
}

function Address({ url, canOpen, onReplace }: { url: string; canOpen: boolean; onReplace: () => void }) {
  return (
    <div className="row">
      <input
        className="input code"
        aria-label="Address"
        readOnly
        value={url}
        onFocus={(event) => event.target.select()}
      />
      {window.isSecureContext && (
        <IconButton
          icon={Copy}
          label="Copy address"
          onClick={() => navigator.clipboard.writeText(url).then(() => toast("Address copied"), toastError)}
        />
      )}
      {canOpen && (
        <a
          className="button icon-button"
          data-variant="quiet"
          href={url}
          target="_blank"
          rel="noreferrer"
          aria-label="Open form"
          title="Open form"
        >
          <ExternalLink />
        </a>
      )}
      <IconButton icon={RefreshCw} label="Replace address" onClick={onReplace} />
    </div>
  );
}

const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function exampleCall({ url, is_signed, signature_header }: Trigger, inputs: Input[]) {
  const body = quoted(toJson(exampleOf(inputs)));
  const call = `curl ${quoted(url ?? "")} \\\n  -H 'Content-Type: application/json' \\\n`;
  if (!is_signed) return `${call}  -d ${body}`;
  return [
    `BODY=${body}`,
    `SIGNATURE=$(printf %s "$BODY" | openssl dgst -sha256 -hmac "$SECRET" -binary | base64)`,
    `${call}  -H "${signature_header}: $SIGNATURE" \\\n  -d "$BODY"`,
  ].join("\n");
}
