import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { api, fieldErrors } from "../api/client";
import { useSession } from "../api/queries";
import type { Schemas } from "../api/types";
import { Button, ErrorNotice, Field, Loading } from "../ui";
import { Door } from "./Door";
import { ROLES } from "./roles";

export default function JoinPage() {
  // The secret is in the fragment, which reaches no server's log.
  const secret = useLocationProperty(() => location.hash.slice(1));
  const isFirst = useSession().data?.needs_first_admin;
  const invitation = useQuery({
    queryKey: ["invitation", secret],
    queryFn: () => api.post<Schemas["InvitationSecret"]>("invitations/check/", { secret }),
    staleTime: Infinity,
  });
  const join = useMutation({
    mutationFn: (form: FormData) => api.post("invitations/accept/", { ...Object.fromEntries(form), secret }),
    onSuccess: () => location.replace("/"),
  });

  if (invitation.error) {
    return (
      <Door
        title="This link does not work"
        lead={secret ? invitation.error.message : "Part of it is missing. Copy the whole link."}
      >
        <Link href="/" className="button">
          Go to sign in
        </Link>
      </Door>
    );
  }
  if (!invitation.data) return <Loading />;
  const { role } = invitation.data;
  const errors = fieldErrors(join.error);
  return (
    <Door
      title={isFirst ? "Welcome to Stepwell" : `Join as ${role}`}
      lead={isFirst ? "Create the first admin account. You can invite others afterwards." : ROLES[role]}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          join.mutate(new FormData(event.currentTarget));
        }}
      >
        <Field label="Your name" hint="Shown beside your decisions and edits." error={errors.get("name")}>
          {(control) => <input {...control} className="input" name="name" autoComplete="name" autoFocus />}
        </Field>
        <Field label="Username" error={errors.get("username")}>
          {(control) => (
            <input
              {...control}
              className="input"
              name="username"
              autoComplete="username"
              autoCapitalize="none"
              required
            />
          )}
        </Field>
        <Field label="Password" error={errors.get("password")}>
          {(control) => (
            <input
              {...control}
              className="input"
              name="password"
              type="password"
              autoComplete="new-password"
              required
            />
          )}
        </Field>
        {!["name", "username", "password"].some((name) => errors.has(name)) && <ErrorNotice error={join.error} />}
        <Button type="submit" variant="primary" busy={join.isPending}>
          Create account
        </Button>
      </form>
    </Door>
  );
}
