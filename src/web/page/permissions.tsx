import type { ComponentChildren } from 'preact';
import type { Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { modeIs } from '../../messages/commands.ts';
import { ACTIVITY } from '../../messages/page-records.ts';
import { httpInMode, noGrants, noRefusals, PERMISSIONS, serverInMode } from '../../messages/permissions.ts';
import { isPlanner } from '../../policy/names.ts';
import type { RefusalRecord } from '../../records/refusals.ts';
import type { StoredGrant } from '../../store/grants.ts';
import type { PermissionsView, RoleView } from '../api/permissions.ts';
import { useLoaded } from './client.ts';
import { Chips, Counts, List, Notice, Panel, Prose, Quoting, Time } from './parts.tsx';
import { activityLink, EndButton, useTicking } from './record-parts.tsx';
import { Stage } from './stage.tsx';
import { t } from './words.ts';

function Grant({ grant: { id, task, label, created } }: { grant: StoredGrant }) {
  return (
    <li>
      <span id={`standing-${id}`}>
        <Quoting message={label} />
        <small>
          {id} · <Time at={created} /> ·{' '}
          <a href={activityLink({ task })}>
            {t(ACTIVITY.task)} {task}
          </a>
        </small>
      </span>
      <EndButton path={`grants/${id}/revoke`} about={`standing-${id}`} label={PERMISSIONS.revoke} />
    </li>
  );
}

function No({ refusal }: { refusal: RefusalRecord }) {
  const { id, about, tool, agent, purpose, comment, created } = refusal;
  return (
    <li>
      <span id={`standing-${id}`}>
        <code>{t(about)}</code> <Counts {...refusal} />
        {purpose && <q>{visibleLine(purpose)}</q>}
        {comment && (
          <span class="said">
            {t(ACTIVITY.comment)}: {visibleLine(comment)}
          </span>
        )}
        <small>
          {[tool, agent, id].filter(Boolean).join(' · ')} · <Time at={created} /> ·{' '}
          <a href={activityLink({ id })}>{t(PERMISSIONS.seeCall)}</a>
        </small>
      </span>
      <EndButton path={`refusals/${id}/lift`} about={`standing-${id}`} label={PERMISSIONS.lift} />
    </li>
  );
}

function Standing({ title, none, children }: { title: Text; none: Text; children: ComponentChildren[] }) {
  return (
    <Panel title={title}>
      {children.length > 0 ? <ul class="standing">{children}</ul> : <p class="muted">{t(none)}</p>}
    </Panel>
  );
}

function Rules({ kind, items }: { kind: 'allowed' | 'forbidden' | 'doubtful'; items: readonly Text[] }) {
  return <List class={`rules ${kind}`} items={items} show={(item) => <Prose message={item} />} />;
}

function Role({ role: { name, allowed, forbidden, narrowed } }: { role: RoleView }) {
  const plans = isPlanner(name);
  return (
    <div class="role">
      <h3>{name}</h3>
      <div>
        <Rules kind="allowed" items={plans ? [PERMISSIONS.plans, ...allowed] : allowed} />
        {!plans && !narrowed && allowed.length === 0 && <p class="muted">{t(PERMISSIONS.nothing)}</p>}
        {narrowed && (
          <div class="narrowed">
            <strong>{t(PERMISSIONS.narrowed)}</strong>
            <p>{t(PERMISSIONS.narrowedHint)}</p>
            <h4>{t(PERMISSIONS.acceptedSays)}</h4>
            <Rules kind="doubtful" items={narrowed.accepted} />
            <h4>{t(PERMISSIONS.editedSays)}</h4>
            <Rules kind="doubtful" items={narrowed.edited.length > 0 ? narrowed.edited : [PERMISSIONS.notListed]} />
          </div>
        )}
        <h4>{t(PERMISSIONS.forbidden)}</h4>
        <Rules kind="forbidden" items={plans ? [PERMISSIONS.touchesNothing, ...forbidden] : forbidden} />
      </div>
    </div>
  );
}

function Mode({ policy }: { policy: NonNullable<PermissionsView['policy']> }) {
  const { mode, modeOverHttp, servers, requireHandoff, clientTools } = policy;
  return (
    <Panel title={PERMISSIONS.mode}>
      <p>{t(modeIs(mode))}</p>
      <p class="muted">
        <Prose message={PERMISSIONS.changeMode} />
      </p>
      {modeOverHttp && <Notice message={httpInMode(modeOverHttp)} />}
      {servers.map((server, index) => (
        <Notice key={index} message={serverInMode(server.role, server.mode)} />
      ))}
      {requireHandoff && (
        <p>
          <Prose message={PERMISSIONS.handoff} />
        </p>
      )}
      {clientTools.length > 0 && (
        <p>
          <Prose message={PERMISSIONS.clientTools} /> <Chips items={clientTools} />
        </p>
      )}
    </Panel>
  );
}

export function Permissions({ version: news }: { version: number }) {
  const version = useTicking(news);
  const { data, problem } = useLoaded<PermissionsView>('permissions', version);
  const policy = data?.policy;
  const given = (areAccess: boolean) =>
    (data?.grants ?? [])
      .filter(({ isAccess }) => !!isAccess === areAccess)
      .map((grant) => <Grant key={grant.id} grant={grant} />);
  const [grants, access] = [given(false), given(true)];
  const workerFirst = policy?.roles.toSorted((a, b) => Number(b.name === 'worker') - Number(a.name === 'worker'));
  return (
    <div class="page">
      <Notice message={problem ?? data?.notice} />
      {policy && <Mode policy={policy} />}
      {data && (
        <div class="panels">
          <Standing title={PERMISSIONS.grants} none={noGrants}>
            {grants}
          </Standing>
          <Standing title={PERMISSIONS.refusals} none={noRefusals}>
            {data.refusals.map((refusal) => (
              <No key={refusal.id} refusal={refusal} />
            ))}
          </Standing>
        </div>
      )}
      {access.length > 0 && (
        <Panel title={PERMISSIONS.access}>
          <p class="muted">{t(PERMISSIONS.accessHint)}</p>
          <ul class="standing">{access}</ul>
        </Panel>
      )}
      {policy?.stage && <Stage key={policy.stage} version={version} />}
      {workerFirst && (
        <Panel title={PERMISSIONS.roles}>
          {workerFirst.map((role) => (
            <Role key={role.name} role={role} />
          ))}
        </Panel>
      )}
    </div>
  );
}
