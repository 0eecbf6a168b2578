import { CircleAlert, CircleCheck } from "lucide-react";
import { Toast } from "radix-ui";
import { create } from "zustand";

const useLatest = create(() => ({ number: 0, message: "", isError: false }));

const show = (message: string, isError: boolean) =>
  useLatest.setState(({ number }) => ({ number: number + 1, message, isError }));

export const toast = (message: string) => show(message, false);
export const toastError = (error: Error) => show(error.message, true);

export function Toasts() {
  const { number, message, isError } = useLatest();
  const Icon = isError ? CircleAlert : CircleCheck;
  return (
    <Toast.Provider duration={isError ? 8000 : 3000}>
      {message && (
        <Toast.Root key={number} className="toast row" data-tone={isError ? "danger" : "success"}>
          <Icon className="toned" />
          <Toast.Description>{message}</Toast.Description>
        </Toast.Root>
      )}
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}
