/** A key that stays out of journals, logs and JSON documents, wherever the settings around it end up. */
export class Secret {
  readonly #value: string;

  private constructor(value: string) {
    this.#value = value;
  }

  static from(value: string | undefined): Secret | undefined {
    return value?.trim() ? new Secret(value.trim()) : undefined;
  }

  reveal(): string {
    return this.#value;
  }

  /** Servers quote a refused key in their reasons. A placeholder of a few letters is left alone. */
  hideIn(text: string): string {
    return this.#value.length < 8 ? text : text.replaceAll(this.#value, "[key]");
  }
}
