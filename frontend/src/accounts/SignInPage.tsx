import { useMutation } from "@tanstack/react-query";
import { Link } from "wouter";
import { api } from "../api/client";
import { Door } from "./Door";
import { Form, USERNAME, type Values } from "./Form";
import { SingleSignOn } from "./SingleSignOn";

export default function SignInPage({ needsFirstAdmin }: { needsFirstAdmin: boolean }) {
  const signIn = useMutation({
    mutationFn: (values: Values) => api.post("session/", values),
    onSuccess: () => location.reload(), // drops whatever an earlier user left in memory
  });
  if (needsFirstAdmin) {
    return (
      <Door
        title="Nobody has an account yet"
        lead="Open the one-time link that the server printed when it started, or make one with “stepwell invite admin”. It creates the first admin."
      />
    );
  }
  return (
    <Door title="Sign in" lead="No account? Ask an admin for an invite link.">
      <Form
        send={signIn}
        submit="Sign in"
        inputs={[
          { ...USERNAME, autoFocus: true },
          { name: "password", label: "Password", type: "password", autoComplete: "current-password", required: true },
        ]}
      />
      <SingleSignOn verb="Continue with" next={location.pathname + location.search} />
      <Link href="/forgot-password" className="door-link">
        Forgot your password?
      </Link>
    </Door>
  );
}
