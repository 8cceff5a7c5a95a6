import { describe, expect, test } from "vitest";
import { commandResultsOf } from "../../src/session/command-results.js";
import { hasMerged } from "../../src/session/commands.js";
import { summarise } from "../../src/session/summary.js";
import { mayEdit } from "../../src/shell/prefilter.js";
import { called, ran, sessionOf } from "../support/command-events.js";

const summaryOf = (...events) => summarise(sessionOf(events), "docs/handoff");
const resultsOf = (...events) => commandResultsOf(summaryOf(...events));
const editsOf = (command) => summaryOf(ran(command)).edits.map(({ path }) => path);

describe("edits", () => {
  test.for([
    ["cp a.ts b.ts", ["b.ts"]],
    ["cp /tmp/a.ts src/", ["src/a.ts"]],
    ["cd src && mv a.ts lib", ["src/a.ts", "src/lib/a.ts"]],
    ["sed -E -i 's/a/b/' src/a.ts", ["src/a.ts"]],
    ["cat > config.ini <<'E'\na = 1\nE", ["config.ini"]],
    ["D=src; echo x >> $D/a.ts", ["src/a.ts"]],
    ['for f in a.ts b.ts; do sed -i s/a/b/ "$f"; done', ["a.ts", "b.ts"]],
    ["python3 - <<'E'\nopen('a.py', 'w')\nopen('b.py', 'w')\nE", ["a.py", "b.py"]],
    ["apply_patch <<'E'\n*** Update File: src/a.ts\nE", ["src/a.ts"]],
    ["Set-Content -Path src\\a.ts -Value 'b.ts'", ["src/a.ts"]],
    ["'x' | Out-File -Encoding utf8 src\\a.ts", ["src/a.ts"]],
    ["git apply fix.patch", [undefined]],
    ["patch -p1 < fix.patch", [undefined]],
    ["sed -i s/a/b/ src/*.ts", [undefined]],
    ['sed -i s/a/b/ "$FILE"', [undefined]],
  ])("%j writes %j", ([command, paths]) => {
    expect(editsOf(command)).toEqual(paths);
  });

  test.for([
    'grep "a > b.max" src/a.ts',
    "node -e 'console.log(a > b.max)'",
    "git commit -m 'cp a.ts b.ts'",
    "npm test > test.log",
    "echo $! > server.pid",
    "S=/tmp/scratch\ncp a.ts $S/a.ts",
    'cd "$(mktemp -d)" && echo x > a.ts',
    "cat > docs/handoff/task/handoff.md <<'E'\nText\nE",
  ])("%j writes nothing in the project", (command) => {
    expect(editsOf(command)).toEqual([]);
  });

  test.for(["cp a.ts b.ts", "sed -E -i s/a/b/ a.ts", "Set-Content a.ts x"])("the idle hook notices %j", (command) => {
    expect(mayEdit(command)).toBe(true);
  });
});

describe("side effects", () => {
  const kindsOf = (...events) => resultsOf(...events).sideEffects.map(({ kind }) => kind);

  test.for([
    ["rtk git push", "remote"],
    ["gh pr merge 43 --squash", "remote"],
    ["gh api -X DELETE repos/a/b/issues/comments/1", "remote"],
    ["ssh -i key.pem web 'sudo systemctl restart shop'", "remote"],
    ["ssh web <<'E'\nreboot\nE", "remote"],
    ["scp dist/app.js web:/srv/", "remote"],
    ["rsync -a dist/ me@web:/srv", "remote"],
    ["aws s3 cp a.zip s3://bucket", "remote"],
    ["gcloud run services update shop --region list", "remote"],
    ["kubectl -n shop rollout restart deploy/web", "remote"],
    ["terraform apply plan", "remote"],
    ["vercel --prod", "remote"],
    ["curl -X POST https://shop.example/orders", "remote"],
    ["./scripts/deploy.sh staging", "remote"],
    ["kubectl delete pod list", "remote"],
    ["kubectl --context dev apply -f app.yml", "remote"],
    ["kubectl cordon dev-node", "remote"],
    ["helm uninstall search", "remote"],
    ["kubectl exec app -- rm -r logs", "remote"],
    ["kubectl exec app -- drop-table list", "remote"],
    ["aws s3 rm s3://bucket/a --profile status", "remote"],
    ["aws logs put-retention-policy", "remote"],
    ["az webapp config set -n shop", "remote"],
    ["gcloud compute instances stop search", "remote"],
    ["gh workflow run build", "remote"],
    ["gh pr merge login-page", "remote"],
    ["rsync -a dist/ web:/srv --delete --exclude logs", "remote"],
    ["ssh -T web 'systemctl restart shop'", "remote"],
    ["ssh -T web <<'E'\nreboot\nE", "remote"],
    ["ssh web find /tmp -name '*.log' -delete", "remote"],
    ["ssh web 'find /tmp -exec rm {} +'", "remote"],
    ["ssh web 'sed -Ei.bak s/a/b/ shop.conf'", "remote"],
    ["ssh web 'sudo rm -rf logs'", "remote"],
    ["ssh web 'systemctl stop search'", "remote"],
    ["ssh web git checkout main", "remote"],
    ["ansible-playbook -i hosts site.yml", "remote"],
    ["curl -sd a=1 https://shop.example/orders", "remote"],
    ["curl -d@order.json https://shop.example/orders", "remote"],
    ["curl --upload-file a.zip https://shop.example", "remote"],
    ["curl -d url=http://localhost https://shop.example/hooks", "remote"],
    ["docker compose exec app python manage.py migrate", "local"],
    ["sudo apt-get install make", "local"],
    ["npm ci", "local"],
    ["git -c user.name=x commit -m 'git push later'", "commit"],
    ["git cherry-pick abc", "merge"],
  ])("%j is %s", ([command, kind]) => {
    expect(kindsOf(ran(command))).toEqual([kind]);
  });

  test.for([
    "git merge-base main HEAD",
    "cat test/deploy.test.ts",
    "npx vitest run test/deploy.test.ts",
    "code scripts/deploy.sh",
    "gh pr view 43",
    "gh api repos/a/b",
    "ssh web 'systemctl status shop; tail -5 /var/log/shop.log'",
    "scp web:/var/log/shop.log .",
    "aws ec2 describe-instances",
    "kubectl get deploy",
    "kubectl --all-namespaces get pods",
    "gsutil -m ls gs://shop",
    "kubectl exec app -- cat /etc/hosts",
    "ssh web 'docker exec app ls'",
    "aws logs filter-log-events --log-group-name shop",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell variable
    "curl -X POST ${BASE:-http://localhost:3000}/x",
    "curl -d x http://api.localhost:3000/a",
    "kubectl -n shop rollout status deploy/web",
    "aws --no-cli-pager --profile prod s3 ls",
    "gcloud run services list",
    "gcloud config set project shop",
    "gh run list",
    "terraform state list",
    "rsync -a --chown=www:www -e ssh web:/srv/ backup --delete",
    "ssh -T git@github.com",
    "ssh -fN -L 5432:db:5432 web",
    "ssh -ti key.pem web 'grep -i error shop.log; sudo journalctl -u shop; find . -exec ls {} +'",
    "ssh web 'sudo -u app docker compose logs; service nginx status; zgrep error shop.log.gz'",
    "ansible-playbook site.yml --check",
    "curl -sGd q=1 https://shop.example/orders",
    "curl -fsSL -odata.json https://shop.example/orders",
    "ag deploy",
    "zgrep publish shop.log.gz",
    "Select-String deploy notes.txt",
    "terraform plan",
    "git push --dry-run",
    "curl -X POST http://localhost:3000/orders",
    "cd /tmp/trial && git commit -m x",
  ])("%j has none", (command) => {
    expect(kindsOf(ran(command))).toEqual([]);
  });

  test.for([
    ["mcp__linear-server__create_issue", ["remote"]],
    ["mcp__jira__createJiraIssue", ["remote"]],
    ["slack_post_message", ["remote"]],
    ["mcp__github__issue_write", ["remote"]],
    ["mcp__jira__editJiraIssue", ["remote"]],
    ["mcp__mail__GMAIL_SEND_EMAIL", ["remote"]],
    ["mcp__stripe__cancel_subscription", ["remote"]],
    ["mcp__db__execute_sql", ["remote"]],
    ["mcp__github__run_workflow", ["remote"]],
    ["mcp__github__get_workflow_run", []],
    ["mcp__github__workflow_run_list", []],
    ["mcp__crm__find_comment", []],
    ["mcp__playwright__browser_close", []],
    ["mcp__github__create_or_update_file", ["remote"]],
    ["mcp__filesystem__write_file", []],
    ["mcp__filesystem__create_directory", []],
    ["mcp__morph__edit_file", []],
    ["mcp__serena__insert_after_symbol", []],
    ["mcp__ide__executeCode", []],
    ["str_replace_based_edit_tool", []],
    ["todo_write", []],
    ["apply_patch", []],
    ["multi_edit", []],
    ["mcp__blog__get_post", []],
    ["mcp__deploy-bot__status", []],
    ["update_plan", []],
    ["TaskCreate", []],
  ])("the tool %s has %j", ([tool, kinds]) => {
    expect(kindsOf(called(tool, ""))).toEqual(kinds);
  });

  test("a refused call has none", () => {
    const refused = { isRefused: true };
    expect(kindsOf(called("Bash", "git push", refused), called("mcp__a__create_issue", "", refused))).toEqual([]);
  });

  test.for([
    ["git merge main", true],
    ["git merge-base main HEAD", false],
    ["echo 'git rebase main' && git commit -m x", false],
  ])("hasMerged after %j is %s", ([command, expected]) => {
    expect(hasMerged(summaryOf(ran(command)))).toBe(expected);
  });
});

test.for(["cat test/deploy.test.ts", "code test/deploy.test.ts", "npm run lint", "git commit -m deploy"])(
  "a migration and a failing test outlast a hundred runs of %j",
  (command) => {
    const later = Array.from({ length: 100 }, (_, index) => ran(`${command} # ${index}`));
    const { checks, sideEffects } = resultsOf(ran("npm run db:migrate"), ran("npm test", "", 1), later);
    expect(checks.at(-1)).toMatchObject({ command: "npm test", result: "failed" });
    expect(sideEffects.at(-1).command).toBe("npm run db:migrate");
  },
);
