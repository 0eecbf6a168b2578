import { useMutation, useQuery } from "@tanstack/react-query";
import { useSession } from "../../api/queries";
import type { Schemas } from "../../api/types";
import { Button, Dialog, ErrorNotice, Loaded, Notice, toast } from "../../ui";
import { useDraft, useEditor } from "../context";
import { publish, unpublished, type Comparison } from "../publishing";
import { ComparisonView } from "./ComparisonView";

export const colleaguesIn = ({ changes }: Comparison, userId: number | undefined) => [
  ...new Set(changes.flatMap(({ authors }) => authors.filter(({ id }) => id !== userId).map(({ name }) => name))),
];

interface PublishDialogProps {
  onClose: () => void;
  onPublished?: (version: Schemas["Version"]) => void;
}

export function PublishDialog({ onClose, onPublished }: PublishDialogProps) {
  const { draft } = useEditor();
  const live = useDraft((state) => state.published?.number);
  const userId = useSession().data?.user?.id;
  // Read once for each opening: what is on show must not change under the button that publishes it.
  const comparison = useQuery({
    queryKey: ["unpublished", draft.id],
    queryFn: () => unpublished(draft),
    staleTime: Infinity,
    gcTime: 0,
  });
  const publishing = useMutation({
    mutationFn: (seen: Comparison) => publish(draft, seen),
    onSuccess: (version) => {
      toast(`Published version ${version.number}`);
      onClose();
      onPublished?.(version);
    },
  });
  const colleagues = comparison.data ? colleaguesIn(comparison.data, userId) : [];
  return (
    <Dialog
      title={live ? `Publish what has changed since version ${live}?` : "Publish the first version?"}
      description="New runs will use it. Runs that are under way or waiting stay on the version they started with."
      size="full"
      onClose={onClose}
    >
      {colleagues.length > 0 && (
        <Notice tone="warning">This includes changes by {colleagues.join(", ")}. Check that they are finished.</Notice>
      )}
      <Loaded query={comparison}>{(loaded) => <ComparisonView comparison={loaded} />}</Loaded>
      <ErrorNotice error={publishing.error} />
      <div className="dialog-actions">
        <Button onClick={onClose}>Not now</Button>
        <Button
          variant="primary"
          disabled={!comparison.data}
          busy={publishing.isPending}
          onClick={() => comparison.data && publishing.mutate(comparison.data)}
        >
          {onPublished ? "Publish and run" : "Publish"}
        </Button>
      </div>
    </Dialog>
  );
}
