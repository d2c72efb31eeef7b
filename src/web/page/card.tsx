import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { Question, Review, ReviewCheck } from '../../base/question.ts';
import { verbatim } from '../../base/text.ts';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { LABELS } from '../../messages/asking.ts';
import { otherCommands } from '../../messages/checks.ts';
import * as say from '../../messages/page.ts';
import { REVIEW } from '../../messages/page-review.ts';
import { exitCode as exitedWith } from '../../messages/records.ts';
import { commandsLabel } from '../../messages/terminal-review.ts';
import { useScrollFocus } from './focus.ts';
import { Badge, Chips, Fact, Prose, Quoting } from './parts.tsx';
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

function Check({ check: { command, exitCode, current, output } }: { check: ReviewCheck }) {
  const label = exitCode === undefined ? REVIEW.unfinished : exitCode === 0 ? REVIEW.passed : exitedWith(exitCode);
  // A result on older files says nothing of these, so it gets no colour.
  const tone = !current ? 'plain' : exitCode === 0 ? 'good' : 'bad';
  return (
    <li>
      <Badge tone={tone} label={label} /> <code>{visibleLine(command)}</code>{' '}
      {!current && <Badge tone="warning" label={REVIEW.older} />}
      {current && output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <pre tabIndex={0}>{visibleBlock(output.trimEnd())}</pre>
      )}
    </li>
  );
}

function OtherCommands({ commands }: Required<Pick<Review, 'commands'>>) {
  return (
    <details class="review-commands">
      <summary>{t(otherCommands(commands.length))}</summary>
      <ul>
        {commands.map(({ command, exitCode }) => (
          <li key={command}>
            <code>{visibleLine(command)}</code> {exitCode && <Badge tone="plain" label={exitedWith(exitCode)} />}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** `children` are further facts. */
export function Facts({ question, children }: { question: Question; children?: ComponentChildren }) {
  const { purpose, risks, scope, rule, review } = question;
  return (
    <dl class="facts">
      {review && review.checks.length > 0 && (
        <Fact label={REVIEW.checks}>
          <ul class="review-checks">
            {review.checks.map((check) => (
              <Check key={check.command} check={check} />
            ))}
          </ul>
        </Fact>
      )}
      {purpose && !review && (
        <Fact label={LABELS.purpose}>
          <q>
            <Quoting message={verbatim(purpose)} />
          </q>{' '}
          <small>{t(say.ownWords)}</small>
        </Fact>
      )}
      {risks.length > 0 && (
        <Fact label={LABELS.risks}>
          <ul class="risks">
            {risks.map((risk, index) => (
              <li key={index}>
                <Quoting message={risk} />
              </li>
            ))}
          </ul>
        </Fact>
      )}
      {/* A summary can be long, and must not push the risks off the screen. */}
      {purpose && review && (
        <Fact label={REVIEW.summary}>
          <blockquote>
            <Prose message={verbatim(purpose)} />
          </blockquote>{' '}
          <small>{t(say.ownWords)}</small>
        </Fact>
      )}
      {review?.commands && review.commands.length > 0 && (
        <Fact label={commandsLabel}>
          <OtherCommands commands={review.commands} />
        </Fact>
      )}
      {review && review.hosts.length > 0 && (
        <Fact label={REVIEW.hosts}>
          <Chips items={review.hosts} />
        </Fact>
      )}
      <Fact label={LABELS.scope}>
        <Quoting message={scope} />
      </Fact>
      {rule && (
        <Fact label={LABELS.rule}>
          <code>{visibleLine(rule)}</code>
        </Fact>
      )}
      {children}
    </dl>
  );
}
