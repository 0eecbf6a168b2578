import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode } from "react";
import { Button, IconButton } from "./Button";

interface DialogProps {
  title: string;
  description: string;
  size?: "wide" | "full";
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. Put its buttons in a `.dialog-actions`. */
export function Dialog({ title, description, size, onClose, children }: DialogProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-overlay" data-size={size}>
          <Radix.Content
            className="dialog stack"
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              // What was chosen in the dialog may have put the focus somewhere better.
              if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
            }}
          >
            <header>
              <Radix.Title>{title}</Radix.Title>
              <Radix.Description className="muted">{description}</Radix.Description>
            </header>
            {children}
            <IconButton icon={X} label="Close" onClick={onClose} />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface SaveActionsProps {
  busy: boolean;
  onCancel: () => void;
  /** Other actions, set apart at the left. */
  children?: ReactNode;
}

/** The foot of a dialog's form. */
export function SaveActions({ busy, onCancel, children }: SaveActionsProps) {
  return (
    <div className="dialog-actions">
      {children && <span className="grow">{children}</span>}
      <Button onClick={onCancel}>Cancel</Button>
      <Button type="submit" variant="primary" busy={busy}>
        Save
      </Button>
    </div>
  );
}
