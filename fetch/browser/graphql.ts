/** Tells what a POST's body asks of a GraphQL server. */

const QUERY = /"query"\s*:\s*"(?:\s|\\n)*(?:query\b|fragment\b|\{)/;
const QUERY_FIELD = /"query"\s*:\s*("(?:[^"\\]|\\.)*")/g;
/** Strings and comments are matched whole, so that the braces in them do not count. One left open runs to the end. */
const TOKEN = /"""(?:\\"""|[\s\S])*?(?:"""|$)|"(?:[^"\\]|\\.)*"?|#[^\r\n]*|[{}]|\w+/g;

/** A document may have several definitions. Inside one of them, `mutation` is only a name. */
function definesMutation(document: string): boolean {
  let depth = 0;
  let previous = '}';
  for (const [token] of document.matchAll(TOKEN)) {
    if (token === 'mutation' && depth === 0 && previous === '}') return true;
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (!/^["#]/.test(token)) previous = token;
  }
  return false;
}

function unquoted(literal: string): string {
  try {
    return JSON.parse(literal);
  } catch {
    return literal.slice(1, -1);
  }
}

export const isGraphqlQuery = (body: string): boolean => QUERY.test(body);

/** The body may be a document itself, or JSON with one or a batch of them. */
export const hasGraphqlMutation = (body: string): boolean =>
  [body, ...Array.from(body.matchAll(QUERY_FIELD), ([, literal = '']) => unquoted(literal))].some(definesMutation);
