import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant = "secondary", icon: Icon, busy, disabled, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className="button" data-variant={variant} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="quiet" className="button icon-button" aria-label={label} title={label} {...rest} />;
}
