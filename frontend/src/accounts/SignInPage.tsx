import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import { Button, ErrorNotice, Field } from "../ui";
import { Door } from "./Door";

export default function SignInPage({ needsFirstAdmin }: { needsFirstAdmin: boolean }) {
  const signIn = useMutation({
    mutationFn: (form: FormData) => api.post("session/", Object.fromEntries(form)),
    onSuccess: () => location.reload(), // drops whatever an earlier user left in memory
  });
  if (needsFirstAdmin) {
    return (
      <Door
        title="Nobody has an account yet"
        lead="Open the one-time link that the server printed when it started. It creates the first admin."
      />
    );
  }
  return (
    <Door title="Sign in" lead="No account? Ask an admin for an invite link.">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate(new FormData(event.currentTarget));
        }}
      >
        <Field label="Username">
          {(control) => (
            <input
              {...control}
              className="input"
              name="username"
              autoComplete="username"
              autoCapitalize="none"
              required
              autoFocus
            />
          )}
        </Field>
        <Field label="Password">
          {(control) => (
            <input
              {...control}
              className="input"
              name="password"
              type="password"
              autoComplete="current-password"
              required
            />
          )}
        </Field>
        <ErrorNotice error={signIn.error} />
        <Button type="submit" variant="primary" busy={signIn.isPending}>
          Sign in
        </Button>
      </form>
    </Door>
  );
}
