import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode } from "react";
import { IconButton } from "./Button";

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
