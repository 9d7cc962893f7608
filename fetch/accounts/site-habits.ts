import { SIGNS, type Sign } from './signs.ts';

const MAX_FALSE_ALARMS = 3;

/** What has been learnt of how one site looks to a visitor who is signed in. */
export class SiteHabits {
  /** The latest page that is known to look different once the session has ended. */
  witness?: string;
  /** Some of its pages have a sign-out link or a `signedInText`. */
  hasMarks = false;
  /** How often in a row each doubtful sign has come while the session lasted. */
  readonly #falseAlarms = new Map<Sign, number>();

  /** `wasShut` says that the same page looked signed out before the last sign-in. */
  signedInAt(url: string, isMarked: boolean, wasShut = false): void {
    if (isMarked) this.#falseAlarms.clear();
    if (isMarked || (wasShut && !this.hasMarks)) this.witness = url;
    this.hasMarks ||= isMarked;
  }

  falseAlarm(sign: Sign): void {
    this.#falseAlarms.set(sign, (this.#falseAlarms.get(sign) ?? 0) + 1);
  }

  /** A sign that all of a site's pages have would double its requests. A 403 is always looked into. */
  disregards(sign: Sign): boolean {
    return sign !== SIGNS.forbidden && (this.#falseAlarms.get(sign) ?? 0) >= MAX_FALSE_ALARMS;
  }
}
