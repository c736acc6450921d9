import type { Picture } from "../formats/picture.js";
import type { Message } from "./model.js";

/** The message with `why` in the place of its pictures. */
export function withoutPictures(message: Message, why: string): Message {
  if (!("pictures" in message) || !message.pictures?.length) return message;
  const { pictures, ...words } = message;
  return { ...words, content: `${words.content}\n${why}` };
}

/** For a model that takes no pictures. */
export function inWords(messages: readonly Message[]): Message[] {
  const why = "(You cannot be shown pictures. For a page, have a test print its text or its accessibility snapshot.)";
  return messages.map((message) => withoutPictures(message, why));
}

/** Every API takes pictures from the user, and few from a tool. They follow the turn's last result, which must not be parted from the others. */
export function withPicturesFromUser(messages: readonly Message[]): Message[] {
  const waiting: Picture[] = [];
  return messages.flatMap((message, at): Message[] => {
    if (message.role !== "tool") return [message];
    const { pictures = [], ...result } = message;
    waiting.push(...pictures);
    if (waiting.length === 0 || messages[at + 1]?.role === "tool") return [result];
    return [result, { role: "user", content: "The pictures that you read, in order:", pictures: waiting.splice(0) }];
  });
}
