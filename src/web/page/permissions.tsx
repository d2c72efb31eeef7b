import { type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { modeIs, noGrants, noRefusals, reopened, revoked } from '../../messages/commands.ts';
import * as say from '../../messages/page-records.ts';
import { isPlanner } from '../../policy/names.ts';
import type { PermissionsView } from '../api/permissions.ts';
import { activityLink } from './activity.tsx';
import { post, reasonOf, useLoaded } from './client.ts';
import { useToast, useWords } from './context.ts';
import { Notice, Panel, Prose, Quoting, Time } from './parts.tsx';
import { Stage } from './stage.tsx';

interface Standing {
  readonly id: string;
  readonly label: Text;
  /** The task that a grant ends with. */
  readonly task?: string;
  readonly comment?: string | null;
  readonly created: number;
}

/** Grants or noes, each with the button that ends it. */
function StandingList(props: {
  items: readonly Standing[];
  none: Text;
  verb: Text;
  path: (id: string) => string;
  done: (id: string) => Text;
}) {
  const t = useWords();
  const toast = useToast();
  function end(id: string, { detail: clicks }: MouseEvent) {
    // The second half of a double click would land on the row that has moved up.
    if (clicks < 2)
      post(props.path(id))
        .then(() => props.done(id), reasonOf)
        .then(toast);
  }
  if (props.items.length === 0) return <p class="muted">{t(props.none)}</p>;
  return (
    <ul class="standing">
      {props.items.map(({ id, label, task, comment, created }) => (
        <li key={id}>
          <span id={`standing-${id}`}>
            <Quoting message={label} /> {comment && <q class="muted">{visibleLine(comment)}</q>}
            <small>
              {id} · <Time at={created} />
              {task && ' · '}
              {task && (
                <a href={activityLink({ task })}>
                  {t(say.ACTIVITY.task)} {task}
                </a>
              )}
            </small>
          </span>
          <button type="button" aria-describedby={`standing-${id}`} onClick={(event) => end(id, event)}>
            {t(props.verb)}
          </button>
        </li>
      ))}
    </ul>
  );
}

function Rules({ kind, items }: { kind: 'allowed' | 'forbidden'; items: readonly Text[] }) {
  return (
    <ul class={`rules ${kind}`}>
      {items.map((item) => (
        <li key={item.en}>
          <Prose message={item} />
        </li>
      ))}
    </ul>
  );
}

function Roles({ policy: { roles, forbidden } }: { policy: NonNullable<PermissionsView['policy']> }) {
  const t = useWords();
  const workerFirst = roles.toSorted((a, b) => Number(b.name === 'worker') - Number(a.name === 'worker'));
  return (
    <Panel title={say.PERMISSIONS.roles}>
      {workerFirst.map(({ name, allowed }) => (
        <div key={name} class="role">
          <h3>{name}</h3>
          <div>
            <Rules kind="allowed" items={isPlanner(name) ? [say.PERMISSIONS.plans, ...allowed] : allowed} />
            {!isPlanner(name) && allowed.length === 0 && <p class="muted">{t(say.PERMISSIONS.nothing)}</p>}
            {name === 'worker' && <h4>{t(say.PERMISSIONS.forbidden)}</h4>}
            {name === 'worker' && <Rules kind="forbidden" items={forbidden} />}
          </div>
        </div>
      ))}
    </Panel>
  );
}

export function Permissions({ version }: { version: number }) {
  const t = useWords();
  const { data, problem } = useLoaded<PermissionsView>('permissions', version);
  const policy = data?.policy;
  return (
    <div class="page">
      <Notice message={problem ?? data?.notice} />
      {policy && (
        <Panel title={say.PERMISSIONS.mode}>
          <p>{t(modeIs(policy.mode))}</p>
          {policy.modeOverHttp && <Notice message={say.modeOverHttp(policy.modeOverHttp)} />}
          <p class="muted">
            <Prose message={say.PERMISSIONS.changeMode} />
          </p>
        </Panel>
      )}
      {data && (
        <div class="pair">
          <Panel title={say.PERMISSIONS.grants}>
            <StandingList
              items={data.grants}
              none={noGrants}
              verb={say.PERMISSIONS.revoke}
              path={(id) => `grants/${id}/revoke`}
              done={revoked}
            />
          </Panel>
          <Panel title={say.PERMISSIONS.refusals}>
            <StandingList
              items={data.refusals.map(({ id, label, comment, created }) => ({
                id,
                label: verbatim(label),
                comment,
                created,
              }))}
              none={noRefusals}
              verb={say.PERMISSIONS.lift}
              path={(id) => `refusals/${id}/lift`}
              done={reopened}
            />
          </Panel>
        </div>
      )}
      {policy?.stage && <Stage key={policy.stage} version={version} />}
      {policy && <Roles policy={policy} />}
    </div>
  );
}
