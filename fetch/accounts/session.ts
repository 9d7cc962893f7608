import { outcomeOf } from '../../control/outcome.ts';
import type { UrlRequest } from '../../frontier/scheduler/task.ts';
import type { Log } from '../../support/log.ts';
import {
  type HttpFailure,
  type HttpRequest,
  type HttpResponse,
  type HttpResult,
  isFailure,
} from '../../web/http/exchange.ts';
import type { Credentials } from './credentials.ts';
import { type SignedIn, type Step, type Steps, signInSteps } from './sign-in.ts';
import { type Account, lookOf, type Sign } from './signs.ts';
import { SiteHabits } from './site-habits.ts';

/** A site may lock an account that keeps giving the wrong password. */
const REST_AFTER_REFUSAL_MS = 10 * 60_000;
const MAX_FRUITLESS_SIGN_INS = 3;
const MAX_STEP_BYTES = 4 * 1024 * 1024;

export interface SessionTools {
  /** Credentials with the saved cookies alone. */
  begin(): Credentials;
  /** Reads the cookie file again, and says whether it has changed. */
  reload(): boolean;
  log: Log;
}

/** A page that came with a sign of being signed out. */
interface Suspect {
  url: string;
  sign: Sign;
  /** The response, and the credentials that it was asked for with, while the witness is asked. */
  held?: { response: HttpResponse; credentials: Credentials };
  /** A new session was begun for it. */
  wasRenewed?: boolean;
}

/** Marks a response as not the page's answer, so that the page has another turn. */
const spentOn = (url: string, response: HttpResponse): HttpResponse => ({ ...response, spentOn: url });

/** A step has the job's headers, but none that are about the page whose turn it takes. */
function requestFor(step: Step, page: HttpRequest): HttpRequest {
  const { 'if-none-match': _, 'if-modified-since': __, ...headers } = page.headers;
  const limits = { maxBodyBytes: MAX_STEP_BYTES, truncate: true, wants: undefined };
  return { ...page, ...limits, ...step, headers: { ...headers, ...step.headers } };
}

const isTrouble = (result: HttpResponse): boolean => outcomeOf(result, Date.now()).retry !== 'never';

/**
 * One job's standing with one origin. A page's turn makes one request: for a step of signing in if that is under way,
 * for the witness if the page's last answer was doubtful, or else for the page. So all of them keep to the host's pace.
 */
export class Session {
  credentials: Credentials;
  readonly #account: Account;
  readonly #tools: SessionTools;
  readonly #habits = new SiteHabits();
  readonly #suspects = new WeakMap<UrlRequest['queued'], Suspect>();
  #mustSignIn: boolean;
  #signingIn?: { steps: Steps<SignedIn>; step: Step; credentials: Credentials };
  #stepUnderWay?: Promise<unknown>;
  #refusal?: { failure: HttpFailure; until: number };
  /** Sign-ins so far, until a page shows that they work. */
  #fruitless?: number = 0;

  constructor(account: Account, hasCookies: boolean, tools: SessionTools) {
    this.#account = account;
    this.#tools = tools;
    this.credentials = tools.begin();
    this.#mustSignIn = account.signIn !== undefined && !hasCookies;
  }

  async turn(request: UrlRequest, page: HttpRequest): Promise<HttpResult> {
    while (this.#stepUnderWay) await this.#stepUnderWay;
    if (this.#refusal && Date.now() < this.#refusal.until) return this.#refusal.failure;
    if (this.#mustSignIn) {
      const result = this.#signInStep(request, page);
      this.#stepUnderWay = result.finally(() => {
        this.#stepUnderWay = undefined;
      });
      return result;
    }
    const known = this.#suspects.get(request.queued);
    const suspect = known?.url === request.url ? known : undefined;
    const { witness } = this.#habits;
    return suspect?.held && witness ? this.#askWitness(witness, suspect, page) : this.#askPage(request, suspect, page);
  }

  async #askPage({ queued, url }: UrlRequest, earlier: Suspect | undefined, page: HttpRequest): Promise<HttpResult> {
    const { credentials } = this;
    const response = await credentials.send(page);
    if (isFailure(response) || isTrouble(response)) return response;
    const look = lookOf(response, url, this.#account, this.#habits.hasMarks);
    const { sign } = look;
    if (!sign || this.#habits.disregards(sign)) {
      if (response.status < 300) this.#fruitless = undefined;
      if (response.status < 300 && !sign) this.#habits.signedInAt(url, look.isMarked, earlier?.wasRenewed);
      return response;
    }
    const suspect: Suspect = { url, sign, wasRenewed: earlier?.wasRenewed };
    this.#suspects.set(queued, suspect);
    const { witness } = this.#habits;
    if (sign.isDoubtful && witness && witness !== url) {
      suspect.held = { response, credentials };
      return spentOn(url, response);
    }
    if (this.#renew(suspect, credentials)) return spentOn(url, response);
    return sign.isDoubtful && !witness ? this.#clear(sign, response) : this.#signedOut(sign, response);
  }

  /** If a page that only members see still shows, the session lasted when the suspect was fetched too. */
  async #askWitness(witness: string, suspect: Suspect, page: HttpRequest): Promise<HttpResult> {
    const { response, credentials } = suspect.held as NonNullable<Suspect['held']>;
    suspect.held = undefined;
    const answer = await credentials.send(requestFor({ url: witness }, page));
    if (isFailure(answer) || isTrouble(answer)) return answer;
    const { sign } = lookOf(answer, witness, this.#account, this.#habits.hasMarks);
    if (!sign && answer.status < 300) return this.#clear(suspect.sign, response);
    return this.#renew(suspect, credentials) ? spentOn(witness, answer) : this.#signedOut(suspect.sign, response);
  }

  #clear(sign: Sign, response: HttpResponse): HttpResponse {
    this.#habits.falseAlarm(sign);
    if (response.status < 300) this.#fruitless = undefined;
    return response;
  }

  /** Sees to it that the suspect's next turn is in a later session than `used`. False if there is none to be had. */
  #renew(suspect: Suspect, used: Credentials): boolean {
    if (used !== this.credentials) return true;
    if (suspect.wasRenewed) return false;
    suspect.wasRenewed = true;
    if (this.#account.signIn) this.#mustSignIn = true;
    else if (this.#tools.reload()) this.credentials = this.#tools.begin();
    else return false;
    return true;
  }

  #signedOut({ cause }: Sign, { status }: HttpResponse): HttpFailure {
    const why = this.#account.signIn ? 'even in a new session' : 'and the cookie file has no newer session';
    return { reason: 'signed-out', detail: `the page ${cause}, ${why}`, status };
  }

  async #signInStep({ site }: UrlRequest, page: HttpRequest): Promise<HttpResult> {
    const { signIn, ...texts } = this.#account as Required<Account>;
    if (!this.#signingIn) {
      if (this.#fruitless === MAX_FRUITLESS_SIGN_INS) return this.#refuse('every page still asks to sign in');
      const steps = signInSteps({ signIn, ...texts }, (url) => site.robots?.allows(url) ?? true);
      this.#signingIn = { steps, step: steps.next().value as Step, credentials: this.#tools.begin() };
    }
    const { steps, step, credentials } = this.#signingIn;
    this.#signingIn = undefined;
    const response = await credentials.send(requestFor(step, page));
    // The page is retried as if it had met this itself, and signing in starts over then.
    if (isFailure(response) || isTrouble(response)) return response;
    const { done, value } = steps.next(response);
    if (!done) this.#signingIn = { steps, step: value, credentials };
    else if ('refusal' in value) return this.#refuse(value.refusal);
    else {
      this.credentials = Object.assign(credentials, { token: value.token });
      this.#mustSignIn = false;
      if (this.#fruitless !== undefined) this.#fruitless++;
      if (value.witness) this.#habits.signedInAt(value.witness, true);
      this.#tools.log.info(`Signed in to ${site.origin}`);
    }
    // A step's own URL may hold a token.
    return spentOn(signIn.url, response);
  }

  #refuse(cause: string): HttpFailure {
    const detail = `cannot sign in at ${this.#account.signIn?.url}: ${cause}`;
    this.#tools.log.error(`Pages will fail for 10 minutes, since Weir ${detail}`);
    this.#refusal = { failure: { reason: 'sign-in-failed', detail }, until: Date.now() + REST_AFTER_REFUSAL_MS };
    this.#fruitless &&= 0;
    return this.#refusal.failure;
  }
}
