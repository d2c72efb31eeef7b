import type { RefObject } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { listOf } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/page-review.ts';
import { arrowsAmong } from './focus.ts';
import { useListener } from './hooks.ts';
import { ChangeMark, Counts, Sign } from './parts.tsx';
import { common, type Notes, type ShownFile } from './review-notes.ts';
import { language, t } from './words.ts';

type Node = ShownFile | { readonly folder: string; readonly nodes: readonly Node[] };

/** What lies under `prefix`. A folder that holds only another is joined with it. */
function nodesOf(files: readonly ShownFile[], prefix = ''): Node[] {
  const groups = new Map<string, ShownFile[]>();
  for (const file of files) {
    const name = file.path.slice(0, file.path.indexOf('/', prefix.length) + 1) || file.path;
    const members = groups.get(name) ?? [];
    members.push(file);
    groups.set(name, members);
  }
  return [...groups].flatMap(([name, members]): Node[] => {
    if (!name.endsWith('/')) return members;
    const nodes = nodesOf(members, name);
    return nodes.length === 1 && nodes.every((node) => 'folder' in node) ? nodes : [{ folder: name, nodes }];
  });
}

/** The position of the file that is at the top of the screen. */
function useFileInView(list: RefObject<HTMLElement | null>): number {
  const [index, setIndex] = useState(0);
  useListener('scroll', ({ target }) => {
    if (!(target instanceof Element && list.current && target.contains(list.current))) return;
    const top = target.getBoundingClientRect().top + 40;
    setIndex([...list.current.children].findIndex((file) => file.getBoundingClientRect().bottom > top));
  });
  return index;
}

interface Props {
  readonly files: readonly ShownFile[];
  readonly notes?: Notes;
  /** What holds the files' diffs. */
  readonly list: RefObject<HTMLElement | null>;
  readonly onPick: (file: ShownFile) => void;
}

type LeafProps = Pick<Props, 'notes' | 'onPick'> & { readonly file: ShownFile; readonly isCurrent: boolean };

function Leaf({ file, isCurrent, notes, onPick }: LeafProps) {
  const { path, kind, flags, changedSince, preview } = file;
  const choice = notes ? (common(notes.choicesOf(file)) ?? 'mixed') : 'land';
  const comments = notes?.comments.filter((comment) => comment.path === path).length ?? 0;
  return useMemo(
    () => (
      <button
        type="button"
        title={visibleLine(path)}
        tabIndex={isCurrent ? 0 : -1}
        aria-current={isCurrent || undefined}
        data-choice={choice}
        onClick={() => onPick(file)}
      >
        <ChangeMark change={kind} />
        <span class="name">{visibleLine(path.slice(path.lastIndexOf('/') + 1))}</span>
        {flags.length > 0 && <Sign name="flag" label={listOf(flags)} />}
        {changedSince && <Sign name="fresh" label={say.REVIEW.changedSince} />}
        {comments > 0 && <Sign name="comment" label={say.commentCount(comments)} />}
        {choice === 'land' ? (
          <Counts added={preview.added} removed={preview.removed} />
        ) : (
          <small>{t(choice === 'mixed' ? say.REVIEW.inPart : say.PARTS[choice])}</small>
        )}
      </button>
    ),
    [file, isCurrent, choice, comments, language()],
  );
}

export function FileTree({ files, list, ...props }: Props) {
  const tree = useRef<HTMLElement>(null);
  const [filter, setFilter] = useState('');
  const [closed, setClosed] = useState<readonly string[]>([]);
  const matching = useMemo(
    () => files.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase())),
    [files, filter],
  );
  const nodes = useMemo(() => nodesOf(matching), [matching]);
  const inView = files[useFileInView(list)];
  const current = inView && matching.includes(inView) ? inView : matching[0];
  useEffect(() => {
    // On a phone the tree scrolls with the diff, and must not pull it back.
    if (!tree.current?.closest('.body'))
      tree.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
  }, [current]);

  const branch = (members: readonly Node[], prefix: string) => (
    <ul>
      {members.map((node) => {
        if (!('folder' in node))
          return (
            <li key={node.path} class="leaf">
              <Leaf file={node} isCurrent={node === current} {...props} />
            </li>
          );
        const { folder } = node;
        const isOpen = filter !== '' || !closed.includes(folder);
        const toggle = () => setClosed(isOpen ? [...closed, folder] : closed.filter((other) => other !== folder));
        return (
          <li key={folder}>
            <button type="button" class="fold" tabIndex={isOpen ? -1 : 0} aria-expanded={isOpen} onClick={toggle}>
              <span class="name">{visibleLine(folder.slice(prefix.length, -1))}</span>
            </button>
            {isOpen && branch(node.nodes, folder)}
          </li>
        );
      })}
    </ul>
  );
  return (
    <nav class="file-tree" ref={tree} aria-label={t(say.REVIEW.files)} onKeyDown={arrowsAmong('input, button')}>
      <input
        type="search"
        aria-label={t(say.REVIEW.filter)}
        placeholder={t(say.REVIEW.filter)}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      {matching.length > 0 ? branch(nodes, '') : <small>{t(say.REVIEW.noMatch)}</small>}
    </nav>
  );
}
