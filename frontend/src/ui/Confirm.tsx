import { useMutation } from "@tanstack/react-query";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./States";

interface ConfirmProps {
  title: string;
  description: string;
  action: string;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
}

/** Asks before something that cannot be taken back lightly. */
export function Confirm({ title, description, action, onConfirm, onClose }: ConfirmProps) {
  const doing = useMutation({ mutationFn: onConfirm, onSuccess: onClose });
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <ErrorNotice error={doing.error} />
      <div className="dialog-actions">
        <Button onClick={onClose}>Go back</Button>
        <Button variant="danger" busy={doing.isPending} onClick={() => doing.mutate()}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}
