import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, fieldErrors } from "../api/client";
import { asText } from "../api/json";
import type { Review, Schemas } from "../api/types";
import { Button, DataView, ErrorNotice, Field, humanize, Toggle, type DataPath } from "../ui";
import { changedData, mayEdit, pathKey, readTyped, type Typed } from "./edits";

export function DecisionForm({ review }: { review: Review }) {
  const queryClient = useQueryClient();
  const [typed, setTyped] = useState<Typed>(new Map());
  const [comment, setComment] = useState("");
  const { data, isValid } = changedData(review.data, typed);
  const decide = useMutation({
    mutationFn: (outcome: string) => {
      const decision: Schemas["NewDecisionRequest"] = {
        outcome,
        data,
        comment: comment || undefined,
        revision: review.revision,
      };
      return api.post(`reviews/${review.id}/decisions/`, decision);
    },
    // After a conflict too, since the fresh review says who decided.
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["reviews"] }),
  });
  const refused = fieldErrors(decide.error);

  function renderLeaf(value: unknown, path: DataPath) {
    if (!mayEdit(review.editable, path)) return undefined;
    const onChange = (text: string) => setTyped(new Map(typed).set(pathKey(path), text));
    return (
      <EditableValue
        original={value}
        path={path}
        text={typed.get(pathKey(path))}
        refusal={refused.get(["data", ...path].join("."))}
        onChange={onChange}
      />
    );
  }

  return (
    <>
      <div className="card review-data">
        <DataView value={review.data} renderLeaf={renderLeaf} />
      </div>
      <Field label="Comment (optional)">
        {(control) => (
          <textarea
            {...control}
            className="input tall"
            maxLength={10_000}
            value={comment}
            onChange={(event) => setComment(event.target.value)}
          />
        )}
      </Field>
      <div className="review-outcomes">
        <ErrorNotice error={isValid ? decide.error : new Error("Correct the marked value before you decide.")} />
        {review.outcomes.map((outcome, index) => (
          <Button
            key={outcome}
            variant={index ? "secondary" : "primary"}
            disabled={!isValid || decide.isPending}
            busy={decide.isPending && decide.variables === outcome}
            onClick={() => decide.mutate(outcome)}
          >
            {humanize(outcome)}
          </Button>
        ))}
      </div>
    </>
  );
}

interface EditableValueProps {
  original: unknown;
  path: DataPath;
  text: string | undefined;
  refusal: string | undefined;
  onChange: (text: string) => void;
}

function EditableValue({ original, path, text, refusal, onChange }: EditableValueProps) {
  const originalText = asText(original ?? "");
  const shown = text ?? originalText;
  const isEdited = shown !== originalText;
  const label = path.map((key) => (typeof key === "number" ? key + 1 : humanize(key))).join(" ") || "Value";
  const error = readTyped(original, shown) === undefined ? "Enter a number, such as 1250.50." : refusal;
  const was = typeof original === "boolean" ? (original ? "Yes" : "No") : originalText.slice(0, 200) || "empty";
  return (
    <div data-edited={isEdited}>
      <Field label={label} hideLabel error={error} hint={isEdited && `Was ${was}`}>
        {(control) =>
          typeof original === "boolean" ? (
            <span className="row">
              <Toggle
                {...control}
                checked={shown === "true"}
                onCheckedChange={(checked) => onChange(String(checked))}
              />
              {shown === "true" ? "Yes" : "No"}
            </span>
          ) : typeof original === "string" ? (
            <textarea
              {...control}
              className="input"
              rows={1}
              value={shown}
              onChange={(event) => onChange(event.target.value)}
            />
          ) : (
            <input
              {...control}
              className="input"
              inputMode={original === null ? "text" : "decimal"}
              value={shown}
              onChange={(event) => onChange(event.target.value)}
            />
          )
        }
      </Field>
    </div>
  );
}
