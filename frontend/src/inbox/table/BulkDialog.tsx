import { useState, type FormEvent } from "react";
import { api } from "../../api/client";
import { sameJson } from "../../api/json";
import type { Schemas } from "../../api/types";
import { Button, Dialog, ErrorNotice, Field, Notice, plural } from "../../ui";
import { answersOf, AskedFields, type TypedAnswers } from "../AskedFields";
import { useReviewAction } from "../review/useReviewAction";
import { choiceLabel, type Choice } from "../words";
import type { Row } from "./columns";

export interface BulkReport {
  choice: Choice;
  accepted: Row[];
  refused: { row: Row; detail: string }[];
}

interface BulkDialogProps {
  rows: Row[];
  choice: Choice;
  onClose: () => void;
  onDone: (report: BulkReport) => void;
}

export function BulkDialog({ rows, choice, onClose, onDone }: BulkDialogProps) {
  const [comment, setComment] = useState("");
  const [typed, setTyped] = useState<TypedAnswers>({});
  const asks = (rows[0]?.asks ?? []).filter(
    (field) => choice.needs_fields && rows.every((row) => row.asks.some((other) => sameJson(field, other))),
  );

  const answered = rows.filter((row) => asks.some(({ name }) => (row.answers[name] ?? null) !== null));

  async function send(): Promise<BulkReport> {
    const reviews = rows.map(({ id, revision }) => ({ id, revision }));
    const request: Schemas["BulkDecisionRequest"] = {
      outcome: choice.name,
      comment,
      answers: answersOf(asks, typed),
      reviews,
    };
    const { results } = await api.post<Schemas["BulkResults"]>("reviews/decisions/", request);
    // With nothing decided, the dialog stays open and keeps what was typed.
    if (results.every(({ status }) => status === 400)) throw new Error(results[0]?.detail.replaceAll("answers.", ""));
    const outcomes = rows.map((row, index) => ({ row, detail: results[index]?.detail ?? "" }));
    return {
      choice,
      accepted: outcomes.filter(({ detail }) => !detail).map(({ row }) => row),
      refused: outcomes.filter(({ detail }) => detail),
    };
  }
  const decide = useReviewAction(send, { onSuccess: onDone });

  function submit(event: FormEvent) {
    event.preventDefault();
    decide.mutate();
  }

  const label = `${choiceLabel(choice)}: ${plural(rows.length, "review")}`;
  return (
    <Dialog
      title={`${label}?`}
      description="Each is recorded under your name. This cannot be undone."
      onClose={onClose}
    >
      <form className="stack" onSubmit={submit}>
        {answered.length > 0 && (
          <Notice tone="warning">
            Already filled in for {plural(answered.length, "review")}. Leave a field empty to keep those answers. A
            different answer replaces them, and the others will have to choose again.
          </Notice>
        )}
        <AskedFields asks={asks} typed={typed} errors={new Map()} onChange={setTyped} />
        <Field label={choice.needs_comment ? "Comment for all" : "Comment for all (optional)"}>
          {(control) => (
            <textarea
              {...control}
              className="input tall"
              required={choice.needs_comment}
              maxLength={10_000}
              value={comment}
              onChange={(event) => setComment(event.target.value)}
            />
          )}
        </Field>
        <ErrorNotice error={decide.error} />
        <div className="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={decide.isPending}>
            {label}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
