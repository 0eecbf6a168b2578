import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode } from "react";
import { IconButton } from "./Button";

interface DialogProps {
  title: string;
  description: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. Put its buttons in a `.dialog-actions`. */
export function Dialog({ title, description, onClose, children }: DialogProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-overlay">
          <Radix.Content
            className="dialog stack"
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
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
