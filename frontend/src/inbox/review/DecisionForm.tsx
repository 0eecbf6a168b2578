import { useEffect, useRef, type ReactNode } from "react";
import { api, fieldErrors } from "../../api/client";
import type { Review, Schemas } from "../../api/types";
import { Button, ErrorNotice, Field, Notice, type DataPath } from "../../ui";
import { answersOf, AskedFields } from "../AskedFields";
import { useMyId } from "../ReviewBadges";
import { useShortcuts } from "../shortcuts";
import { choiceLabel, type Choice } from "../words";
import { Differences } from "./Differences";
import { EditableValue } from "./EditableValue";
import { changedData, mayEdit, pathKey, revisingDecisions, withText } from "./edits";
import { PostComment } from "./History";
import { ReviewData } from "./ReviewData";
import { useDraft } from "./useDraft";
import { useReviewAction } from "./useReviewAction";

interface DecisionFormProps {
  review: Review;
  /** The page follows a colleague's edit live, so a click could otherwise approve data that nobody has read. */
  readRevision: number;
  onRead: () => void;
  onDecided: (choice: Choice, byKeyboard: boolean) => void;
  /** What follows the form. The buttons stay in view below it. */
  children: ReactNode;
}

export function DecisionForm({ review, readRevision, onRead, onDecided, children }: DecisionFormProps) {
  const myId = useMyId();
  const { draft, change, discard } = useDraft(review.id);
  const { data, isValid } = changedData(review.data, new Map(Object.entries(draft.edits)));
  const answers = answersOf(review.asks, draft.answers);
  const unread = revisingDecisions(review, readRevision).filter(({ user }) => user.id !== myId);

  const decide = useReviewAction(
    ({ choice }: { choice: Choice; byKeyboard: boolean }) => {
      const comment = draft.comment || undefined;
      const decision: Schemas["NewDecisionRequest"] = {
        outcome: choice.name,
        data,
        answers,
        comment,
        revision: review.revision,
      };
      return api.post(`reviews/${review.id}/decisions/`, decision);
    },
    {
      onSuccess: (_, { choice, byKeyboard }) => {
        discard();
        onDecided(choice, byKeyboard);
      },
    },
  );
  const refused = fieldErrors(decide.error);
  const body = useRef<HTMLDivElement>(null);
  const buttons = useRef<HTMLDivElement>(null);
  const comment = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (decide.error) body.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [decide.error]);
  const choose = (index: number) => () => buttons.current?.querySelectorAll("button")[index]?.focus();
  useShortcuts({
    m: () => comment.current?.focus(),
    ...Object.fromEntries(review.choices.slice(0, 9).map((_, index) => [index + 1, choose(index)])),
  });

  /** What a form element would check on sending; it is not one, or Enter in a field would decide. */
  const isReadable = () =>
    [...(body.current?.querySelectorAll("input") ?? [])].every((input) => input.reportValidity());

  function edit(part: Parameters<typeof change>[0]) {
    change(part);
    if (refused.size === 1) decide.reset();
  }

  function renderLeaf(value: unknown, path: DataPath) {
    if (!mayEdit(review.editable, path)) return undefined;
    const onChange = (text: string) => edit({ edits: withText(draft.edits, pathKey(path), text, value) });
    return (
      <EditableValue
        original={value}
        path={path}
        text={draft.edits[pathKey(path)]}
        refusal={refused.get(["data", ...path].join("."))}
        onChange={onChange}
      />
    );
  }

  const votes = review.decisions.filter(({ counts }) => counts);
  const isRevised = data !== undefined || answers !== undefined;
  const myOutcome = isRevised ? undefined : votes.find(({ user }) => user.id === myId)?.outcome;
  const needingComment = review.choices.filter((choice) => choice.needs_comment).map(choiceLabel);
  const isMarked = [...refused.keys()].every((path) => /^(comment$|answers\.)/.test(path)) && refused.size > 0;
  return (
    <>
      <div ref={body} className="stack">
        <ReviewData value={review.data} renderLeaf={renderLeaf} />
        <ReviewData value={review.facts} />
        <AskedFields
          asks={review.asks}
          given={review.answers}
          typed={draft.answers}
          errors={refused}
          onChange={(typed) => edit({ answers: typed })}
        />
        <Field
          label={needingComment.length ? `Comment (needed for ${needingComment.join(", ")})` : "Comment (optional)"}
          error={refused.get("comment")}
        >
          {(control) => (
            <textarea
              {...control}
              ref={comment}
              className="input tall"
              maxLength={10_000}
              value={draft.comment}
              onChange={(event) => edit({ comment: event.target.value })}
            />
          )}
        </Field>
        <PostComment review={review} text={draft.comment} onPosted={() => change({ comment: "" })}>
          Post without deciding
        </PostComment>
      </div>
      {children}
      <div className="review-outcomes">
        {unread.length > 0 ? (
          <Notice tone="warning" actions={<Button onClick={onRead}>I have seen the changes</Button>}>
            <strong>
              {[...new Set(unread.map(({ user }) => user.name))].join(" and ")} changed this while you had it open.
            </strong>
            <Differences
              differences={review.history
                .filter((entry) => unread.some(({ id }) => id === entry.decision))
                .flatMap((entry) => entry.differences)}
            />
          </Notice>
        ) : !isValid || isMarked ? (
          <Notice tone="danger">Correct what is marked, then decide.</Notice>
        ) : decide.error ? (
          <ErrorNotice error={decide.error} />
        ) : (
          isRevised &&
          votes.some(({ user }) => user.id !== myId) && (
            <Notice tone="warning">Because of your changes, the others will have to choose again.</Notice>
          )
        )}
        <div ref={buttons} className="review-choices">
          {review.choices.map((choice, index) => (
            <Button
              key={choice.name}
              variant={index ? "secondary" : "primary"}
              aria-keyshortcuts={index < 9 ? String(index + 1) : undefined}
              disabled={!isValid || decide.isPending || unread.length > 0 || choice.name === myOutcome}
              busy={decide.isPending && decide.variables.choice.name === choice.name}
              onClick={(event) => isReadable() && decide.mutate({ choice, byKeyboard: event.detail === 0 })}
            >
              {choiceLabel(choice)}
              {index < 9 && <kbd aria-hidden>{index + 1}</kbd>}
            </Button>
          ))}
        </div>
      </div>
    </>
  );
}
