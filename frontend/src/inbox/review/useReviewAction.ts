import { useMutation } from "@tanstack/react-query";
import { refetch } from "../../api/queryClient";

/** A change to reviews. They are fetched again after a refusal too, since the fresh review says what happened. */
export function useReviewAction<Given = void, Reply = unknown>(
  send: (given: Given) => Promise<Reply>,
  callbacks: { onSuccess?: (reply: Reply, given: Given) => void; onError?: (error: Error) => void } = {},
) {
  return useMutation({
    mutationFn: send,
    ...callbacks,
    onSettled: () => refetch("reviews"),
  });
}
