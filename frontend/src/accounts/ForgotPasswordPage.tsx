import { useMutation } from "@tanstack/react-query";
import { Link } from "wouter";
import { api } from "../api/client";
import { Loaded } from "../ui";
import { DeadEnd, Door } from "./Door";
import { Form, USERNAME, type Values } from "./Form";
import { useSignInOptions } from "./queries";

export default function ForgotPasswordPage() {
  const options = useSignInOptions();
  const ask = useMutation({ mutationFn: (values: Values) => api.post("password-resets/", values) });
  if (ask.isSuccess) {
    return (
      <DeadEnd
        title="Check your e-mail"
        lead="If that account has an e-mail address, a reset link is on its way. If none comes, ask an admin for one."
      />
    );
  }
  return (
    <Loaded query={options}>
      {({ resets_by_email }) =>
        resets_by_email ? (
          <Door title="Reset your password" lead="A link will be e-mailed to you.">
            <Form
              send={ask}
              submit="Send link"
              inputs={[{ ...USERNAME, label: "Username or e-mail", autoFocus: true }]}
            />
            <Link href="/" className="door-link">
              Back to sign in
            </Link>
          </Door>
        ) : (
          <DeadEnd
            title="Ask an admin"
            lead="This server sends no e-mail. An admin can make you a reset link on the People page."
          />
        )
      }
    </Loaded>
  );
}
