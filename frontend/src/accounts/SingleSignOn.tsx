import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { Button, ErrorNotice } from "../ui";
import { useSignInOptions } from "./queries";

/** The button that leaves for the identity provider, if the server has one. */
export function SingleSignOn({ verb, ...purpose }: { verb: string } & Schemas["SingleSignOnRequest"]) {
  const provider = useSignInOptions().data?.single_sign_on;
  const begin = useMutation({
    mutationFn: () => api.post<Schemas["SingleSignOn"]>("session/oidc/", purpose),
    onSuccess: ({ url }) => location.assign(url),
  });
  if (!provider) return null;
  return (
    <>
      <Button icon={KeyRound} busy={begin.isPending} onClick={() => begin.mutate()}>
        {verb} {provider}
      </Button>
      <ErrorNotice error={begin.error} />
    </>
  );
}
