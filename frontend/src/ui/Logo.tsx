export function Logo() {
  return (
    <div className="logo">
      <img src="/static/favicon.svg" alt="" width={24} height={24} />
      <span>Stepwell</span>
    </div>
  );
}
