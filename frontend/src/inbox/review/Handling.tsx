import { Forward, Hand } from "lucide-react";
import { useState } from "react";
import { api, fieldErrors } from "../../api/client";
import type { Review, Schemas } from "../../api/types";
import { Button, Dialog, ErrorNotice, Field, toast, toastError } from "../../ui";
import { NamePicker } from "../NamePicker";
import { useShortcuts } from "../shortcuts";
import { useReviewAction } from "./useReviewAction";

export function Handling({ review, onReassigned }: { review: Review; onReassigned: () => void }) {
  const { may, claimed_by: claimer } = review;
  const [isReassigning, setReassigning] = useState(false);
  const path = `reviews/${review.id}/claim/`;
  const claim = useReviewAction(() => api.post(path, { take_over: claimer !== null }), { onError: toastError });
  const release = useReviewAction(() => api.delete(path), { onError: toastError });
  // Taking a review from a colleague is not left to a stray key.
  useShortcuts({ c: () => (may.decide ? (claimer ? release : claim).mutate() : undefined) });
  return (
    <div className="row review-handling">
      {may.claim && !review.is_test && (
        <Button
          icon={Hand}
          busy={claim.isPending}
          title="Tell colleagues that you are working on this"
          onClick={() => claim.mutate()}
        >
          {claimer ? "Take over" : "Claim"}
        </Button>
      )}
      {may.release && (
        <Button busy={release.isPending} onClick={() => release.mutate()}>
          Release
        </Button>
      )}
      {may.reassign && (
        <Button icon={Forward} onClick={() => setReassigning(true)}>
          Reassign
        </Button>
      )}
      {isReassigning && <ReassignDialog review={review} onClose={() => setReassigning(false)} onDone={onReassigned} />}
    </div>
  );
}

function ReassignDialog({ review, onClose, onDone }: { review: Review; onClose: () => void; onDone: () => void }) {
  const [wanted, setWanted] = useState<Required<Schemas["ReassignmentRequest"]>>({
    people: [],
    groups: [],
    comment: "",
  });
  const names = [...wanted.groups, ...wanted.people];
  const reassign = useReviewAction(() => api.put(`reviews/${review.id}/assignment/`, wanted), {
    onSuccess: () => {
      toast(`Reassigned to ${names.join(", ")}`);
      onClose();
      onDone();
    },
  });
  const errors = fieldErrors(reassign.error);
  return (
    <Dialog
      title="Reassign this review"
      description="Only those you choose will be able to decide it."
      onClose={onClose}
    >
      {(["people", "groups"] as const).map((of) => (
        <Field key={of} label={of === "people" ? "People" : "Groups"} error={errors.get(of)}>
          {(control) => (
            <NamePicker
              of={of}
              control={control}
              names={wanted[of]}
              onChange={(chosen) => setWanted({ ...wanted, [of]: chosen })}
            />
          )}
        </Field>
      ))}
      <Field label="Note for them (optional)" error={errors.get("comment")}>
        {(control) => (
          <textarea
            {...control}
            className="input tall"
            value={wanted.comment}
            onChange={(event) => setWanted({ ...wanted, comment: event.target.value })}
          />
        )}
      </Field>
      {!errors.size && <ErrorNotice error={reassign.error} />}
      <div className="dialog-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" disabled={!names.length} busy={reassign.isPending} onClick={() => reassign.mutate()}>
          Reassign
        </Button>
      </div>
    </Dialog>
  );
}
