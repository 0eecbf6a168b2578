import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Door, OneTimeLink } from "./Door";
import { Form, NEW_PASSWORD, type Values } from "./Form";

export default function ResetPage() {
  return (
    <OneTimeLink<Schemas["ResetSecret"]> check="password-resets/check/">
      {(secret, { username }) => <Reset secret={secret} username={username} />}
    </OneTimeLink>
  );
}

function Reset({ secret, username }: { secret: string; username: string }) {
  const reset = useMutation({
    mutationFn: (values: Values) => api.post("password-resets/accept/", { ...values, secret }),
    onSuccess: () => location.replace("/"),
  });
  return (
    <Door title="Choose a new password" lead={`For ${username}. Every other browser will be signed out.`}>
      <Form send={reset} submit="Save and sign in" inputs={[{ ...NEW_PASSWORD, autoFocus: true }]} />
    </Door>
  );
}
