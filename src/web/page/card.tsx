import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { Question, ReviewCheck } from '../../base/question.ts';
import { verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { LABELS } from '../../messages/asking.ts';
import { otherCommands } from '../../messages/checks.ts';
import * as say from '../../messages/page.ts';
import { ACTIVITY } from '../../messages/page-records.ts';
import { REVIEW } from '../../messages/page-review.ts';
import { exitCode as exitedWith } from '../../messages/records.ts';
import { commandsLabel } from '../../messages/terminal-review.ts';
import { useScrollFocus } from './focus.ts';
import { Badge, ChipsFact, Fact, List, Output, Prose, Quoting } from './parts.tsx';
import { t } from './words.ts';

/** The frame of a request or a draft: a part that scrolls, and buttons that stay. Its heading has the id `question`. */
export function Card({ footer, children }: { footer?: ComponentChildren; children: ComponentChildren }) {
  const body = useRef<HTMLDivElement>(null);
  useScrollFocus(body);
  return (
    <article class="card request" aria-labelledby="question">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="body" ref={body} tabIndex={0}>
        {children}
      </div>
      {footer}
    </article>
  );
}

function checkOf({ command, exitCode, current, output }: ReviewCheck) {
  const label = exitCode === undefined ? REVIEW.unfinished : exitCode === 0 ? REVIEW.passed : exitedWith(exitCode);
  // A result on older files says nothing of these, so it gets no colour.
  const tone = !current ? 'plain' : exitCode === 0 ? 'good' : 'bad';
  return (
    <>
      <Badge tone={tone} label={label} /> <code>{visibleLine(command)}</code>{' '}
      {!current && <Badge tone="warning" label={REVIEW.older} />}
      {current && output && <Output text={output} label={ACTIVITY.output} />}
    </>
  );
}

function commandOf({ command, exitCode }: Pick<ReviewCheck, 'command' | 'exitCode'>) {
  return (
    <>
      <code>{visibleLine(command)}</code> {exitCode && <Badge label={exitedWith(exitCode)} />}
    </>
  );
}

/** `children` are further facts. */
export function Facts({ question, children }: { question: Question; children?: ComponentChildren }) {
  const { purpose, risks, scope, rule, review } = question;
  const { checks = [], commands = [] } = review ?? {};
  return (
    <dl class="facts">
      <Fact label={REVIEW.checks}>
        {checks.length > 0 && <List class="review-checks" items={checks} show={checkOf} />}
      </Fact>
      {purpose && !review && (
        <Fact label={LABELS.purpose}>
          <q>
            <Quoting message={verbatim(purpose)} />
          </q>{' '}
          <small>{t(say.ownWords)}</small>
        </Fact>
      )}
      <Fact label={LABELS.risks}>
        {risks.length > 0 && <List class="risks" items={risks} show={(risk) => <Quoting message={risk} />} />}
      </Fact>
      {/* A summary can be long, and must not push the risks off the screen. */}
      {purpose && review && (
        <Fact label={REVIEW.summary}>
          <blockquote>
            <Prose message={verbatim(purpose)} />
          </blockquote>{' '}
          <small>{t(say.ownWords)}</small>
        </Fact>
      )}
      {commands.length > 0 && (
        <Fact label={commandsLabel}>
          <details class="review-commands">
            <summary>{t(otherCommands(commands.length))}</summary>
            <List items={commands} show={commandOf} />
          </details>
        </Fact>
      )}
      <ChipsFact label={REVIEW.hosts} items={review?.hosts} />
      <Fact label={LABELS.scope}>
        <Quoting message={scope} />
      </Fact>
      <Fact label={LABELS.rule}>{rule && <code>{visibleLine(rule)}</code>}</Fact>
      {children}
    </dl>
  );
}
