import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type FormEvent } from "react";
import { api, fieldErrors } from "../api/client";
import { refetch } from "../api/queryClient";
import type { Schemas } from "../api/types";
import { Button, Dialog, ErrorNotice, Field, SaveActions } from "../ui";

interface ChannelDialogProps {
  channel: Schemas["NoticeChannel"] | undefined;
  kinds: Schemas["NoticeKind"][];
  onClose: () => void;
}

export function ChannelDialog({ channel, kinds, onClose }: ChannelDialogProps) {
  const [form, setForm] = useState({
    name: channel?.name ?? "",
    url: "",
    group: channel?.group ?? "",
    kinds: channel?.kinds ?? kinds.map(({ name }) => name),
  });
  const groups = useQuery({ queryKey: ["groups"], queryFn: () => api.get<Schemas["Group"][]>("groups/") });
  const offered = kinds.filter((kind) => kind.has_groups || !form.group).map(({ name }) => name);
  const ticked = offered.filter((name) => form.kinds.includes(name));
  const path = `notices/channels/${channel ? `${channel.id}/` : ""}`;
  const save = useMutation({
    mutationFn: (wanted: "save" | "remove") => {
      const body = { ...form, url: form.url || undefined, group: form.group || null, kinds: ticked };
      return wanted === "remove" ? api.delete(path) : channel ? api.put(path, body) : api.post(path, body);
    },
    onSuccess: () => refetch("notices").then(onClose),
  });
  const [isRemoving, setRemoving] = useState(false);
  const errors = fieldErrors(save.error);
  const bind = (name: "name" | "url" | "group") => ({
    className: "input",
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [name]: target.value }),
  });
  const tick = (name: string, isOn: boolean) =>
    setForm({ ...form, kinds: isOn ? [...form.kinds, name] : form.kinds.filter((other) => other !== name) });

  function submit(event: FormEvent) {
    event.preventDefault();
    save.mutate("save");
  }

  return (
    <Dialog
      title={channel ? `Change ${channel.name}` : "Add a channel"}
      description="Everyone in the channel will see reviews' questions and runs' errors, but not their data."
      onClose={onClose}
    >
      <form className="stack" onSubmit={submit}>
        <Field label="Name" error={errors.get("name")}>
          {(control) => <input {...control} {...bind("name")} required placeholder="#accounts" />}
        </Field>
        <Field
          label="Webhook address"
          error={errors.get("url")}
          hint={
            channel
              ? `Leave empty to keep the one at ${channel.host}.`
              : "It is stored encrypted and never shown again."
          }
        >
          {(control) => (
            <input
              {...control}
              {...bind("url")}
              type="url"
              required={!channel}
              autoComplete="off"
              placeholder="https://hooks.slack.com/services/…"
            />
          )}
        </Field>
        <fieldset className="notices-kinds">
          <legend className="field-label">Post when</legend>
          {kinds.map(({ name, label }) => (
            <label key={name} className="row">
              <input
                type="checkbox"
                checked={ticked.includes(name)}
                disabled={!offered.includes(name)}
                onChange={(event) => tick(name, event.target.checked)}
              />
              {label}
            </label>
          ))}
          {errors.has("kinds") && <p className="field-error">Choose at least one.</p>}
        </fieldset>
        <Field label="About" error={errors.get("group")}>
          {(control) => (
            <select {...control} {...bind("group")}>
              <option value="">Every review and run</option>
              {groups.data?.map(({ name }) => (
                <option key={name} value={name}>
                  Only the reviews of {name}
                </option>
              ))}
            </select>
          )}
        </Field>
        {!errors.size && <ErrorNotice error={save.error} />}
        <SaveActions busy={save.isPending} onCancel={onClose}>
          {channel && (
            <Button variant="danger" onClick={() => (isRemoving ? save.mutate("remove") : setRemoving(true))}>
              {isRemoving ? "Yes, remove it" : "Remove"}
            </Button>
          )}
        </SaveActions>
      </form>
    </Dialog>
  );
}
