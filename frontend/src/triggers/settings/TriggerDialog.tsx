import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, fieldErrors } from "../../api/client";
import { Dialog, ErrorNotice, Field, Notice, SaveActions } from "../../ui";
import { toValues, type Input } from "../inputs";
import { refreshTriggers, type Trigger, type TriggerKind, type TriggerSettings } from "../queries";
import { ChoiceSetting, TextSetting, type Editing } from "./controls";
import { KINDS } from "./kinds";
import { ScheduleSettings } from "./ScheduleSettings";
import { WebhookSettings } from "./WebhookSettings";

interface TriggerDialogProps {
  workflow: string;
  kind: TriggerKind;
  trigger?: Trigger;
  inputs: Input[];
  onClose: () => void;
}

export function TriggerDialog({ workflow, kind, trigger, inputs, onClose }: TriggerDialogProps) {
  const { defaults, purpose } = KINDS[kind];
  // Only changes are sent, so that a colleague's change to another setting stays.
  const [changes, setChanges] = useState<TriggerSettings>(
    kind === "schedule" && !trigger ? { input: toValues(inputs, new Map()) } : {},
  );
  const save = useMutation({
    mutationFn: () =>
      trigger
        ? api.patch(`triggers/${trigger.id}/`, changes)
        : api.post(`workflows/${workflow}/triggers/`, { kind, ...defaults, ...changes }),
    onSuccess: () => refreshTriggers().then(onClose),
  });
  const errors = fieldErrors(save.error);
  const editing: Editing = {
    settings: { ...defaults, ...trigger, callback_url: trigger?.callback_url ?? "", ...changes },
    errors,
    change: (more) => setChanges((earlier) => ({ ...earlier, ...more })),
  };
  return (
    <Dialog title={`${trigger ? "Edit" : "Add"} ${kind}`} description={purpose} onClose={onClose}>
      <form
        className="stack trigger-settings"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        <TextSetting
          editing={editing}
          name="name"
          label={kind === "form" ? "Title" : "Name"}
          placeholder={kind === "form" ? "The workflow’s name" : "Optional"}
        />
        {kind === "webhook" && <WebhookSettings editing={editing} wasSigned={trigger?.is_signed ?? false} />}
        {kind === "schedule" && <ScheduleSettings editing={editing} inputs={inputs} />}
        {kind === "form" && <FormSettings editing={editing} hasInputs={inputs.length > 0} />}
        {errors.size ? (
          <Notice tone="danger">Nothing was saved. Correct the marked settings.</Notice>
        ) : (
          <ErrorNotice error={save.error} />
        )}
        <SaveActions busy={save.isPending} onCancel={onClose} />
      </form>
    </Dialog>
  );
}

function FormSettings({ editing, hasInputs }: { editing: Editing; hasInputs: boolean }) {
  return (
    <>
      {!hasInputs && (
        <Notice>The form will be only a button until you add input fields to the start node and publish.</Notice>
      )}
      <Field label="Introduction" error={editing.errors.get("description")}>
        {(control) => (
          <textarea
            {...control}
            className="input tall"
            value={editing.settings.description}
            onChange={(event) => editing.change({ description: event.target.value })}
          />
        )}
      </Field>
      <ChoiceSetting
        editing={editing}
        name="is_public"
        label="Who may send it"
        choices={[
          [false, "Anyone with the link who signs in"],
          [true, "Anyone with the link"],
        ]}
      />
      <ChoiceSetting
        editing={editing}
        name="returns_output"
        label="After sending, show"
        choices={[
          [false, "A confirmation"],
          [true, "A confirmation and the run’s output"],
        ]}
      />
      <TextSetting editing={editing} name="runs_per_minute" label="Most runs a minute" inputMode="numeric" />
    </>
  );
}
