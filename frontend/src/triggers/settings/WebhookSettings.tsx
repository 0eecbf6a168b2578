import { useState } from "react";
import { Field, Toggle } from "../../ui";
import { randomKey } from "../queries";
import { ChoiceSetting, TextSetting, type Editing } from "./controls";

export function WebhookSettings({ editing, wasSigned }: { editing: Editing; wasSigned: boolean }) {
  const [isSigned, setSigned] = useState(wasSigned);
  const { settings, errors, change } = editing;
  return (
    <>
      <div className="settings-pair">
        <ChoiceSetting
          editing={editing}
          name="returns_output"
          label="Reply"
          choices={[
            [false, "At once, with the run’s id"],
            [true, "With the run’s output"],
          ]}
        />
        {settings.returns_output && (
          <TextSetting editing={editing} name="wait_seconds" label="Seconds to wait for it" inputMode="numeric" />
        )}
      </div>
      <Field label="Require a signature" hint="HMAC-SHA256 of the body, in hex or Base64.">
        {(control) => (
          <Toggle
            {...control}
            checked={isSigned}
            onCheckedChange={(on) => {
              setSigned(on);
              if (on) change({ signing_secret: wasSigned ? undefined : randomKey() });
              else change({ signing_secret: "" });
            }}
          />
        )}
      </Field>
      {isSigned && (
        <>
          <TextSetting
            // An empty box keeps the stored secret; only the switch removes it.
            editing={{
              ...editing,
              change: ({ signing_secret }) => change({ signing_secret: signing_secret?.trim() || undefined }),
            }}
            name="signing_secret"
            label="Signing secret"
            className="input code"
            required={!wasSigned}
            placeholder={wasSigned ? "Unchanged" : ""}
            hint="Copy it now, or paste the sender’s. It is not shown again."
          />
          <TextSetting editing={editing} name="signature_header" label="Header with the signature" />
        </>
      )}
      <TextSetting
        editing={editing}
        name="callback_url"
        label="When a run ends, call"
        placeholder="Optional: https://…"
        hint="Gets a POST with the run’s status and output."
      />
      <details open={LIMITS.some((name) => errors.has(name)) || undefined}>
        <summary className="muted">Limits and repeats</summary>
        <div className="stack">
          <div className="settings-pair">
            <TextSetting editing={editing} name="runs_per_minute" label="Most runs a minute" inputMode="numeric" />
            <TextSetting editing={editing} name="max_kilobytes" label="Largest body, in kB" inputMode="numeric" />
          </div>
          <TextSetting
            editing={editing}
            name="idempotency_header"
            label="Header with the event’s id"
            hint="Calls with the same value in it give the same run."
          />
        </div>
      </details>
    </>
  );
}

const LIMITS = ["runs_per_minute", "max_kilobytes", "idempotency_header"];
