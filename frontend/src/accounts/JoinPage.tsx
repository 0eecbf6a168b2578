import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import { useSession } from "../api/queries";
import type { Schemas } from "../api/types";
import { Door, OneTimeLink } from "./Door";
import { EMAIL, Form, NEW_PASSWORD, USERNAME, type Values } from "./Form";
import { ROLES } from "./roles";
import { SingleSignOn } from "./SingleSignOn";

type Invitation = Schemas["InvitationSecret"];

export default function JoinPage() {
  return (
    <OneTimeLink<Invitation> check="invitations/check/">
      {(secret, invitation) => <Join secret={secret} {...invitation} />}
    </OneTimeLink>
  );
}

function Join({ secret, role, email }: Invitation & { secret: string }) {
  const isFirst = useSession().data?.needs_first_admin && role === "admin";
  const join = useMutation({
    mutationFn: (values: Values) => api.post("invitations/accept/", { ...values, secret }),
    onSuccess: () => location.replace("/"),
  });
  return (
    <Door
      title={isFirst ? "Welcome to Stepwell" : `Join as ${role}`}
      lead={isFirst ? "Create the first admin account. You can invite others afterwards." : ROLES[role]}
    >
      <Form
        send={join}
        submit="Create account"
        inputs={[
          {
            name: "name",
            label: "Your name",
            hint: "Shown beside your decisions and edits.",
            autoComplete: "name",
            autoFocus: true,
          },
          { ...EMAIL, label: "E-mail (optional)", defaultValue: email, autoComplete: "email" },
          USERNAME,
          { ...NEW_PASSWORD, label: "Password" },
        ]}
      />
      <SingleSignOn verb="Join with" invitation={secret} />
    </Door>
  );
}
