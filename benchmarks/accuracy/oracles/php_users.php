<?php
// Print which files use each PHP definition. Classes are resolved by PHP-Parser's NameResolver.
// Methods are traced by Xdebug while WORKLOAD runs, so their truth holds only the calls that ran.
// Usage: php -d xdebug.mode=trace php_users.php ROOT WORKLOAD  (ROOT is the installed library)
require 'PhpParser/autoload.php';

use PhpParser\{Node, NodeFinder, NodeTraverser, NodeVisitor\NameResolver, ParserFactory};

$root = realpath($argv[1]) . '/';
$users = [];

function note(string|false $path, string $symbol, string $kind, string $user): void
{
    global $root, $users;
    $isInside = fn ($file) => str_starts_with((string) $file, $root) && is_file($file);
    if ($isInside($path) && $isInside($user)) {
        $key = json_encode([substr($path, strlen($root)), $symbol, $kind]);
        $users[$key] ??= [];
        if ($user !== $path) {
            $users[$key][substr($user, strlen($root))] = true;
        }
    }
}

$trace = xdebug_start_trace(tempnam(sys_get_temp_dir(), 'calls'), XDEBUG_TRACE_COMPUTERIZED);
(fn () => require $argv[2])();
xdebug_stop_trace();
$calls = [];
for ($lines = gzopen($trace, 'r'); ($line = gzgets($lines)) !== false;) {
    $fields = explode("\t", $line);
    if (count($fields) > 8 && preg_match('/^([\w\\\\]+)(?:->|::)(\w+)$/', $fields[5], $found)) {
        $calls["$found[1] $found[2] $fields[8]"] = true;
    }
}
unlink($trace);
foreach (array_keys($calls) as $call) {
    [$class, $name, $user] = explode(' ', $call, 3);
    $method = new ReflectionMethod($class, $name);
    $path = $method->getFileName();
    note($path, basename((string) $path, '.php') . ".$name", 'method', $user);
}

$parser = (new ParserFactory())->create(ParserFactory::PREFER_PHP7);
$traverser = new NodeTraverser();
$traverser->addVisitor(new NameResolver());
$homes = $mentions = [];
foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($root)) as $file => $info) {
    if ($info->getExtension() !== 'php') {
        continue;
    }
    $tree = $traverser->traverse($parser->parse(file_get_contents($file)));
    foreach ((new NodeFinder())->find($tree, fn () => true) as $node) {
        if ($node instanceof Node\Stmt\ClassLike && $node->name) {
            $homes[(string) $node->namespacedName] = [$file, (string) $node->name];
            note($file, (string) $node->name, 'top', $file);
        } elseif ($node instanceof Node\Name\FullyQualified) {
            $mentions[] = [(string) $node, $file];
        } elseif ($node instanceof Node\Stmt\UseUse) {
            $mentions[] = [(string) $node->name, $file];
        }
    }
}
foreach ($mentions as [$name, $file]) {
    if (isset($homes[$name])) {
        note($homes[$name][0], $homes[$name][1], 'top', $file);
    }
}

$rows = [];
ksort($users);
foreach ($users as $key => $files) {
    ksort($files);
    $rows[] = array_combine(['path', 'symbol', 'kind'], json_decode($key)) + ['users' => array_keys($files)];
}
echo json_encode($rows, JSON_UNESCAPED_SLASHES), "\n";
