<?php
// The test site's index.php and wp-config.php in one, so that the installed WordPress is shared and never written to.
// A POST to /by-hand calls one of the functions below, for tests/real/wordpress.py.

define('ABSPATH', getenv('WORDPRESS') . '/');
define('WP_HOME', getenv('SITE_URL'));
define('WP_SITEURL', WP_HOME);
define('WP_CONTENT_DIR', $_SERVER['DOCUMENT_ROOT'] . '/wp-content');
define('DB_HOST', 'localhost:' . getenv('DB_SOCKET'));
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_ENVIRONMENT_TYPE', 'local'); // Application passwords otherwise need HTTPS.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';

$call = $_SERVER['REQUEST_URI'] === '/by-hand' ? json_decode(file_get_contents('php://input'), true) : null;
if ($call && $call['name'] === 'install') {
    define('WP_INSTALLING', true);
}

function wp_mail() {
    return true;
}

function by_hand_install() {
    require_once ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Test blog', 'administrator', 'administrator@example.com', false, '', wp_generate_password());
    wp_insert_user(['user_login' => 'author', 'user_pass' => wp_generate_password(), 'role' => 'author']);
    update_option('default_pingback_flag', 0);
    foreach (['administrator', 'author'] as $login) {
        $id = get_user_by('login', $login)->ID;
        $passwords[$login] = WP_Application_Passwords::create_new_application_password($id, ['name' => 'tests'])[0];
    }
    return $passwords;
}

function by_hand_permalinks($structure) {
    $GLOBALS['wp_rewrite']->set_permalink_structure($structure);
    delete_option('rewrite_rules');
}

function by_hand_posts($only = []) {
    $query = ['numberposts' => -1, 'post_status' => get_post_stati(), 'orderby' => 'ID', 'order' => 'ASC'];
    return array_map(fn($post) => [
        'id' => (string) $post->ID,
        'url' => get_permalink($post),
        'title' => $post->post_title,
        'text' => $post->post_content,
        'tags' => array_column(get_the_tags($post->ID) ?: [], 'name'),
        'public' => $post->post_status === 'publish' && $post->post_password === '',
    ], get_posts($query + ['include' => $only]));
}

function by_hand_write($login, $post) {
    wp_set_current_user(get_user_by('login', $login)->ID);
    return by_hand_posts([wp_insert_post(wp_slash($post))])[0];
}

function by_hand_trash($id) {
    wp_trash_post($id) or throw new Exception("There is no post $id to trash.");
}

function by_hand_delete($id) {
    wp_delete_post($id, true) or throw new Exception("There is no post $id to delete.");
}

function by_hand_fill($login, $n) {
    global $wpdb;
    $first = (int) $wpdb->get_var('SELECT MAX(ID) FROM wp_posts');
    // Dates are whole seconds, so only the next one is sure to sort after a post that was just made.
    $now = gmdate('Y-m-d H:i:s', time() + 1);
    for ($i = 0; $i < $n; $i++) {
        $wpdb->insert('wp_posts', [
            'post_author' => get_user_by('login', $login)->ID,
            'post_title' => "Filler $i",
            'post_name' => 'filler-' . ($first + $i),
            'post_content' => "<p>Filler $i</p>",
        ] + array_fill_keys(['post_date', 'post_date_gmt', 'post_modified', 'post_modified_gmt'], $now));
    }
}

function by_hand_media() {
    $files = get_posts(['post_type' => 'attachment', 'numberposts' => -1, 'orderby' => 'ID', 'order' => 'ASC']);
    return array_map(fn($file) => ['id' => (string) $file->ID, 'url' => wp_get_attachment_url($file->ID)], $files);
}

function by_hand_reset() {
    global $wpdb;
    foreach (['posts', 'postmeta', 'comments', 'term_relationships'] as $table) {
        $wpdb->query("DELETE FROM wp_$table");
    }
    $default_category = (int) get_option('default_category');
    foreach (['terms', 'term_taxonomy'] as $table) {
        $wpdb->query("DELETE FROM wp_$table WHERE term_id <> $default_category");
    }
}

require ABSPATH . 'wp-settings.php';

if ($call) {
    echo json_encode(('by_hand_' . $call['name'])(...$call['arguments']));
} else {
    define('WP_USE_THEMES', true);
    wp();
    require ABSPATH . WPINC . '/template-loader.php';
}
